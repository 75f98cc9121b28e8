package account

import (
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

// Share is the time and money that something took.
type Share struct {
	Start time.Time `json:"started_at"`
	// Seconds is the sum of Time.
	Seconds float64 `json:"seconds"`
	Time    Time    `json:"time"`
	Usage   Usage   `json:"usage"`
}

// Time holds seconds. Each moment counts once, as the first of these that was going on.
type Time struct {
	Agents      float64 `json:"agents"`
	Gates       float64 `json:"gates"`
	Engine      float64 `json:"engine"`
	Provider    float64 `json:"provider"`
	BackOff     float64 `json:"back_off"`
	Queue       float64 `json:"queue"`
	Person      float64 `json:"person"`
	Interrupted float64 `json:"interrupted"`
}

// Usage has the keys of the state's metrics.
type Usage struct {
	InputTokens    int64   `json:"input_tokens"`
	OutputTokens   int64   `json:"output_tokens"`
	KnownCostUSD   float64 `json:"known_cost_usd"`
	UnpricedTokens int64   `json:"unpriced_tokens"`
}

// Tokens returns those in and out.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// shareOf takes intervals in the order of their starts.
func shareOf(intervals []*story.Interval, now time.Time) Share {
	times := story.Split(intervals, now)
	var whole time.Duration
	for _, part := range times {
		whole += part
	}
	of := func(use story.Use) float64 { return seconds(times[use]) }
	return Share{
		Start: intervals[0].Start, Seconds: seconds(whole), Usage: usageOf(intervals, func(*story.Interval) bool { return true }),
		Time: Time{
			of(story.OnAgents), of(story.OnGates), of(story.OnEngine), of(story.OnProvider),
			of(story.OnBackOff), of(story.OnQueue), of(story.OnPerson), of(story.OnInterruption),
		},
	}
}

func seconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1e6 }

func usageOf(intervals []*story.Interval, counts func(*story.Interval) bool) Usage {
	var sum *eventsv1.Usage
	for _, i := range intervals {
		if i.Kind == story.Agent && i.Usage != nil && counts(i) {
			sum = loop.AddUsage(sum, i.Usage)
		}
	}
	return Usage{sum.GetInputTokens(), sum.GetOutputTokens(), sum.GetCostUsd(), sum.GetUnpricedTokens()}
}

func wasted(intervals []*story.Interval) Usage {
	type work struct {
		stage       string
		cycle, item int32
	}
	refused := map[work]bool{}
	for _, i := range intervals {
		if i.Kind == story.Gate && i.Outcome == story.Failed {
			refused[work{i.Stage, i.Cycle, i.Item}] = true
		}
	}
	return usageOf(intervals, func(i *story.Interval) bool { return i.Outcome != "" || refused[work{i.Stage, i.Cycle, i.Item}] })
}
