package tenancy

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEachMistakeOfAnOperatorsIsNamedWithItsLineAndNoSecret(t *testing.T) {
	const hook = "github: {secret: key}, pipeline: fix@1, repo: https://git.example.com/a/b"
	for line, want := range map[string]string{ //nolint:gosec // no credential
		"members: [{issuer: x, group: g, role: viewer}]":                          `there is no issuer "x"`,
		"members: [{issuer: login, role: viewer}]":                                "either a group or a subject",
		"members: [{issuer: login, group: g}]":                                    `"role" is missing`,
		"pipelines: {fix: {builtin: bugfix}}":                                     "no NAME@VERSION",
		"pipelines: {fix@1: {builtin: bugfix}}":                                   "every namespace has",
		"pipelines: {a@1: {builtin: bugfx}}":                                      `did you mean "bugfix"?`,
		"pipelines: {a@1: {file: absent.yaml}}":                                   "absent.yaml",
		"pipelines: {a@1: {text: 'stages: [{id: a}]'}}":                           "a@1:1:",
		"triggers: {t: {pipeline: fix@1}}":                                        "needs one source",
		"triggers: {T: {" + hook + "}}":                                           `the name "T" is not usable`,
		"triggers: {t: {github: {secret: s3cret}, pipeline: fix@1}}":              "must name one of the namespace's secrets",
		"triggers: {t: {github: {}, pipeline: fix@1}}":                            "must be signed",
		"triggers: {t: {github: {secret: key}, pipeline: fix@1}}":                 "give its `repo`",
		"triggers: {t: {github: {secret: key}, pipeline: fix@2}}":                 "no shared pipeline fix@2",
		"triggers: {t: {github: {secret: key}, pipeline: open@1}}":                `needs the input "test_command"`,
		"triggers: {t: {nats: {subject: loops.a}, pipeline: fix@1}}":              "agentloop itself uses",
		"triggers: {t: {nats: {subject: '*.a'}, pipeline: fix@1}}":                "no wildcard first",
		"triggers: {t: {" + hook + "/c}}":                                         "does not allow the repository",
		"triggers: {t: {" + hook + ", goal: '{{.issue.title}}'}}":                 "write .payload.issue",
		"triggers: {t: {" + hook + ", goal: '{{.payload'}}":                       "not a valid Go template",
		"triggers: {t: {" + hook + ", when: action == 1}}":                        "no CEL condition",
		"triggers: {t: {" + hook + ", pool: gpu}}":                                "has no pool",
		"triggers: {t: {" + hook + ", inputs: {test_command: x}}}":                "sets the input",
		"triggers: {t: {pipeline: open@1, inputs: {test_command: '{{.event}}'}}}": "no message may give it",
		"notifications: {n: {url: 'https://example.com'}}":                        "must be signed",
		"notifications: {n: {url: 'https://example.com', secret: key}}":           "no signing key",
		"notifications: {n: {url_secret: key, format: slack}}":                    "this is no address",
		"notifications: {n: {url: 'https://a.example', events: [loop.complete]}}": `did you mean "loop.completed"?`,
		"escalations: [{deadline: 1h, then: approve}]":                            "remind",
		"limits: {monthly_cost_usd: 0}":                                           "above 0",
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "key"), "s3cret")
		_, err := Load(write(t, filepath.Join(dir, "config.yaml"), `issuers: {login: {url: "https://login.example.com", audience: a}}
pipelines: {fix@1: {builtin: bugfix, inputs: {test_command: make test}}, open@1: {builtin: bugfix}}
namespaces:
  a:
    agents: {default: {command: x}}
    secrets: {key: {file: key}}
    repositories: [https://git.example.com/a/*]
    `+line))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.yaml:8:") || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestOnlyAServerNeedsTheSecrets(t *testing.T) {
	path := write(t, filepath.Join(t.TempDir(), "config.yaml"), "namespaces: {a: {secrets: {key: {file: absent}}, notifications: {n: {url_secret: key, secret: key}}}}")
	if _, err := Check(path); err != nil {
		t.Error(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "the secret cannot be read") {
		t.Errorf("got %v", err)
	}
	for _, secrets := range []string{"{key: s3cret}", "{key: {}}"} {
		if _, err := Check(write(t, path, "namespaces: {a: {secrets: "+secrets+"}}")); err == nil || !strings.Contains(err.Error(), "never by value") || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v", secrets, err)
		}
	}
}

func TestTheManualsConfigsAreValid(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "pipelines/notes.yaml"), "stages: [{id: a, role: Writer, outputs: [a], gates: [file: {path: a}]}]")
	for _, name := range []string{"gitops", "sso", "triggers", "notifications", "spend", "on-call"} {
		page, err := os.ReadFile("../../../docs/" + name + ".md")
		examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
		if len(examples) == 0 {
			t.Fatalf("%s has no example: %v", name, err)
		}
		for _, example := range examples {
			if _, err := Check(write(t, filepath.Join(dir, name+".yaml"), example[1])); err != nil {
				t.Error(err)
			}
		}
	}
}
