package library

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// A pass rate alone would blame a good case for a hard task, or for a bad case
// that is always given with it. So a poor rate only puts a case on trial: loops
// then draw lots for it, and those with it are compared with those without.
const (
	// fewest loops say anything, and as many must have failed to start a trial,
	fewest = 5
	// making up more than this share.
	doubtfulShare = 0.2
	// A case is flagged at once if this many loops were given it and none was clean.
	hopeless = 9
	// A case that adds less than leastGain to the share of clean loops is not helping.
	leastGain = 0.15
	// margin is in standard deviations. It is wide because a trial is looked at after every loop.
	margin = 2.0
)

// standingOf returns what a case's record shows. The record of another version shows nothing.
func standingOf(use *eventsv1.CaseUse, version string) servicev1.Standing {
	given, withheld := use.GetGiven(), use.GetWithheld()
	total, clean := use.GetUsual().GetTotal()+given.GetTotal(), use.GetUsual().GetClean()+given.GetClean()
	if total < fewest || use.GetVersion() != version {
		return servicev1.Standing_STANDING_TOO_FEW
	}
	with, withVariance := cleanShare(given)
	without, withoutVariance := cleanShare(withheld)
	gain, doubt := with-without, margin*math.Sqrt(withVariance+withoutVariance)
	compared := min(given.GetTotal(), withheld.GetTotal()) >= fewest
	switch failed := total - clean; {
	case compared && gain > doubt:
		return servicev1.Standing_STANDING_HELPS
	case failed < fewest || float64(failed) <= doubtfulShare*float64(total):
		return servicev1.Standing_STANDING_SOUND
	case compared && gain+doubt < leastGain, clean == 0 && total >= hopeless:
		return servicev1.Standing_STANDING_FLAGGED
	}
	return servicev1.Standing_STANDING_ON_TRIAL
}

// cleanShare returns the mean and variance of a Beta posterior, from a flat prior.
func cleanShare(loops *eventsv1.Loops) (mean, variance float64) {
	n := float64(loops.GetTotal() + 2)
	mean = float64(loops.GetClean()+1) / n
	return mean, mean * (1 - mean) / (n + 1)
}

// chanceOfUse is how likely a loop is to be given a case that bears on it. A flagged
// case keeps a little, so that a wrong flag is lifted, and less as the flag stands.
func chanceOfUse(use *eventsv1.CaseUse, version string) float64 {
	switch standingOf(use, version) { //nolint:exhaustive // the rest are not in doubt
	case servicev1.Standing_STANDING_ON_TRIAL:
		return 0.5
	case servicev1.Standing_STANDING_FLAGGED:
		return max(0.02, 5/float64(25+use.GetWithheld().GetTotal()))
	}
	return 1
}

// withholds draws a loop's lot for a case, the same in every cycle and on every replica.
func withholds(chance float64, loopID, file string) bool {
	lot := sha256.Sum256([]byte(loopID + "\x00" + file))
	return float64(binary.BigEndian.Uint32(lot[:])) >= chance*(1<<32)
}
