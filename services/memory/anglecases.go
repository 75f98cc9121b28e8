package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/angles"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// outlived marks a case that outcomes retired, and may therefore restore.
const outlived = "later outcomes no longer show it"

type angleWording struct{ title, pattern, do, dont, evidence string }

var angleWordings = map[string]*angleWording{
	"en": {
		title:    "Underperforming %s, by %s: %s",
		pattern:  "The outcome %q was yes for %d of the %d loops with a %s like the one below (%.0f%%), against %d of the %d others (%.0f%%).",
		do:       "choose a %s that the response rates favour.",
		dont:     "reuse this %s: %s",
		evidence: "and others like it, by the outcome %q",
	},
	"ja": {
		title:    "成果の低い %s（%s）: %s",
		pattern:  "下記に似た %[4]s を使った %[3]d 件のうち、%[1]q は %[2]d 件（%.0[5]f%%）だった。ほかの %[7]d 件では %[6]d 件（%.0[8]f%%）だった。",
		do:       "応答率の良い %s を選ぶ。",
		dont:     "この %s を再び使わない: %s",
		evidence: "ほか同様のループ、指標 %q による",
	},
}

// angleCases keeps one negative case for each angle that underperforms on a metric.
type angleCases struct {
	library *library.Library
	request *servicev1.RecordOutcomesRequest
	// earlier are the metric's rates as last worked out.
	earlier []*eventsv1.ResponseRate
}

// write returns the angle's case. Its figures follow the outcomes until a person edits it.
func (c angleCases) write(ctx context.Context, rate *eventsv1.ResponseRate, angle angles.Rated, from *servicev1.Harvest) (string, error) {
	const titleRunes = 80
	words, name := angleWordings[cmp.Or(c.request.GetLanguage(), "en")], strings.ReplaceAll(rate.GetHarvest(), "_", " ")
	own, others := angle.Own, angle.Others
	save := &servicev1.SaveRequest{
		Domain: rate.GetDomain(), Language: c.request.GetLanguage(), LoopId: from.GetLoopId(), Evidence: fmt.Sprintf(words.evidence, rate.GetMetric()),
		Key: angleKey(rate, angle.Wordings[0]),
		Lesson: &eventsv1.Lesson{
			Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: fmt.Sprintf(words.title, name, rate.GetMetric(), opening(angle.Text, titleRunes)), Trigger: from.GetTrigger(),
			Pattern:  fmt.Sprintf(words.pattern, rate.GetMetric(), own.Yes, own.Loops, name, 100*own.Rate(), others.Yes, others.Loops, 100*others.Rate()),
			Artifact: angle.Text, Do: []string{fmt.Sprintf(words.do, name)}, Dont: []string{fmt.Sprintf(words.dont, name, rate.GetAngle())},
		},
	}
	held, err := c.holder(ctx, rate, angle)
	switch {
	case err != nil:
		return "", err
	case held != nil:
		return held.File, c.update(ctx, held, save)
	}
	saved, err := c.library.Save(ctx, save, time.Now())
	return saved.GetFile(), err
}

func angleKey(rate *eventsv1.ResponseRate, wording string) string {
	return blob.Hash(fmt.Appendf(nil, "%q %q %q %q", rate.GetDomain(), rate.GetHarvest(), rate.GetMetric(), wording))[:12]
}

// holder returns the case of any of an angle's texts, since later outcomes may put another at its head.
func (c angleCases) holder(ctx context.Context, rate *eventsv1.ResponseRate, angle angles.Rated) (*library.Entry, error) {
	view, err := c.library.View(ctx)
	if err != nil {
		return nil, err
	}
	keys := map[string]bool{}
	for _, wording := range angle.Wordings {
		keys[angleKey(rate, wording)] = true
	}
	for _, entry := range view.Cases() {
		if entry.Type == eventsv1.CaseType_CASE_TYPE_NEGATIVE && keys[entry.Key()] {
			return &entry, nil
		}
	}
	return nil, nil
}

// update restores a case that outcomes retired, and gives it the new figures if nobody has edited it.
func (c angleCases) update(ctx context.Context, held *library.Entry, save *servicev1.SaveRequest) error {
	if held.Retired == outlived {
		if _, err := c.library.Edit(ctx, held.File, casefile.Restore); err != nil {
			return err
		}
	}
	view, err := c.library.View(ctx)
	if err != nil || held.Pattern == save.GetLesson().GetPattern() || !view.Untouched(held.File) {
		return err
	}
	save.Key, save.AmendSha256 = held.Key(), blob.Hash([]byte(view.Case(held.File).Text))
	_, err = c.library.Save(ctx, save, time.Now())
	return err
}

// retireRest withdraws the cases of angles that no longer underperform, unless a person has edited them.
func (c angleCases) retireRest(ctx context.Context, rates []*eventsv1.ResponseRate) error {
	view, err := c.library.View(ctx)
	for _, old := range c.earlier {
		file := old.GetCaseFile()
		if err != nil || !view.Untouched(file) || slices.ContainsFunc(rates, func(rate *eventsv1.ResponseRate) bool { return rate.GetCaseFile() == file }) {
			continue
		}
		if _, err = c.library.Edit(ctx, file, func(content []byte) ([]byte, error) { return casefile.Retire(content, outlived) }); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	return err
}
