// Package detect finds the agents that a user already has. It starts no
// program, makes no paid call, and never repeats a key.
package detect

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/codingcli"
	"github.com/agentloop-dev/agentloop/services/internal/provider"
)

// Finding is something that could serve as an agent.
type Finding struct {
	What string `json:"what"`
	// Agent is its setting, as one line of YAML. It is empty if none can be written yet.
	Agent string `json:"agent,omitempty"`
	// Remedy is what the user must still do for it to work.
	Remedy string `json:"remedy,omitempty"`
}

// Findings are sorted, the most likely to work first.
type Findings []Finding

// HowToGetOne is the remedy for finding nothing.
var HowToGetOne = "set ANTHROPIC_API_KEY or OPENAI_API_KEY, install " + english.WordSeries(codingcli.Names(), "or") + ", or start Ollama, llama.cpp or vLLM"

// Agents looks at PATH, at the variables, and at the servers that these point to.
func Agents(ctx context.Context) Findings {
	found := Findings{}
	for _, cli := range codingcli.Survey() {
		switch agent := "{cli: " + cli.Name + "}"; {
		case cli.Path == "":
		case cli.Login == "":
			found = append(found, Finding{cli.Name + ", which does not look logged in", agent, cli.SignIn})
		default:
			found = append(found, Finding{What: cli.Name + ", logged in by " + FromHome(cli.Login), Agent: agent})
		}
	}
	found = slices.Concat(found, hosted(ctx), local(ctx))
	rank := func(f Finding) int {
		if f.Agent == "" {
			return 2
		}
		return min(len(f.Remedy), 1)
	}
	slices.SortStableFunc(found, func(a, b Finding) int { return rank(a) - rank(b) })
	return found
}

// Best returns the finding to use, whose Agent is empty if there is none.
func (f Findings) Best() Finding {
	if len(f) == 0 {
		return Finding{}
	}
	return f[0]
}

func (f Finding) String() string {
	if f.Remedy == "" {
		return f.What
	}
	return f.What + ": " + f.Remedy
}

// FromHome shortens a path in the user's home.
func FromHome(path string) string {
	if rest, inHome := strings.CutPrefix(path, os.Getenv("HOME")+"/"); inHome && os.Getenv("HOME") != "" {
		return "~/" + rest
	}
	return path
}

// hosted finds the providers' keys and addresses. A provider's own service is not called.
func hosted(ctx context.Context) (found Findings) {
	for _, p := range provider.All {
		at := Locate(&eventsv1.ModelAgent{Provider: p.Name})
		switch usual := agentSetting(p.Name, Model{Name: p.Model}, ""); {
		case at.Official && at.HasKey():
			found = append(found, Finding{What: at.KeyVariable, Agent: usual})
		case !at.Official:
			what := p.URLVariable
			if at.HasKey() {
				what = at.KeyVariable + " and " + what
			}
			finding := served(ctx, what, at, "check "+p.URLVariable+" and "+at.KeyVariable)
			if finding.Agent == "" && at.HasKey() { // A gateway need not list its models.
				finding.Agent = agentSetting(p.Name, Model{Name: p.Model}, at.setting())
			}
			found = append(found, finding)
		}
	}
	return found
}

// served describes a server by its models, and picks one.
func served(ctx context.Context, what string, at Endpoint, remedy string) Finding {
	what += " at " + at.Address()
	models, err := at.Models(ctx)
	if err != nil {
		return Finding{What: fmt.Sprintf("%s, but %v", what, err), Remedy: remedy}
	}
	models = slices.DeleteFunc(models, func(m Model) bool { return m.Name == "" || notForChat.MatchString(m.Name) })
	if len(models) == 0 {
		return Finding{What: what + ", with no model to chat with", Remedy: "give it one, as with `ollama pull`"}
	}
	slices.SortStableFunc(models, func(a, b Model) int { return cmp.Compare(b.merit(at.provider), a.merit(at.provider)) })
	return Finding{What: what + ", serving " + Names(models), Agent: agentSetting(at.provider.Name, models[0], at.setting())}
}

var notForChat = regexp.MustCompile(`(?i)embed|rerank|whisper|minilm|\bbge\b|\btts\b|dall-e|moderation`)

func (m Model) merit(p *provider.Provider) int {
	switch name := strings.ToLower(m.Name); {
	case name == p.Model:
		return 3
	case strings.HasSuffix(name, "base"):
		return -1
	case strings.Contains(name, "code") || strings.Contains(name, "devstral"):
		return 2
	case strings.Contains(name, "instruct"):
		return 1
	}
	return 0
}

// Names lists the first few models.
func Names(models []Model) string {
	const shown = 5
	var names []string
	for _, model := range models[:min(len(models), shown)] {
		names = append(names, Scalar(model.Name))
	}
	if len(models) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(models)-shown))
	}
	return strings.Join(names, ", ")
}

func agentSetting(api string, model Model, baseURL string) string {
	setting := "{model: " + Scalar(api+"/"+model.Name)
	if baseURL != "" {
		setting += ", base_url: " + Scalar(baseURL)
	}
	if model.Context > 0 {
		setting += fmt.Sprintf(", context_tokens: %d", model.Context)
	}
	return setting + "}"
}

var plainScalar = regexp.MustCompile(`^[A-Za-z][\w./-]*(:[\w./-]+)*$`)

// Scalar returns text as YAML in ASCII, since a server may call its model anything.
func Scalar(text string) string {
	if plainScalar.MatchString(text) {
		return text
	}
	return strconv.QuoteToASCII(text)
}
