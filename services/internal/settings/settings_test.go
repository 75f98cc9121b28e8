package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/source"
)

func project(t *testing.T, content string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

func variables(values map[string]string) func(string) string {
	return func(name string) string { return values[name] }
}

func TestDefaults(t *testing.T) {
	for _, dir := range []string{t.TempDir(), project(t, ""), project(t, "# nothing yet\nlimits:\n")} {
		got, err := Load(dir, variables(nil))
		want := Settings{
			Project: filepath.Base(dir), Language: "en", Agents: got.Agents, DetectEnvironment: true, Concurrency: 16, Lease: 15 * time.Second, Redeliveries: 5,
			CasesPerStage: 3, CaseBudget: 24 << 10,
			Limits: Limits{Goal: 1 << 20, Pipeline: 1 << 20, Case: 1 << 20, Artifact: 1 << 30, Output: 16 << 20, Stages: 1000, Items: 100_000, Disk: 16 << 30, Processes: 8192, Backlog: 32 << 20, Calls: 16384},
			Fetch:  source.Fetcher{Timeout: time.Minute, MaxSize: 64 << 20},
		}
		if err != nil || len(got.Agents) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestVariablesWinOverTheFile(t *testing.T) {
	dir := project(t, `
project: 007
language: en
concurrency: 2
lease: 1s
redeliveries: 0
work_dir: tmp/work
cases_per_stage: 1
case_budget: 8KiB
limits: {goal: 1KB, case: 2048, stages: 5}
agents: {default: {command: ./agent.sh}}
environment: {setup: make deps}
`)
	got, err := Load(dir, variables(map[string]string{"AGENTLOOP_LANGUAGE": "Japanese", "AGENTLOOP_LIMITS_GOAL": "2MiB", "AGENTLOOP_LEASE": "100ms"}))
	want := Settings{
		Project: "007", Language: "ja", Agents: got.Agents, Environment: got.Environment, DetectEnvironment: true, Concurrency: 2, Lease: 100 * time.Millisecond,
		WorkDir: filepath.Join(dir, "tmp/work"), CasesPerStage: 1, CaseBudget: 8 << 10,
		Limits: Limits{Goal: 2 << 20, Pipeline: 1 << 20, Case: 2048, Artifact: 1 << 30, Output: 16 << 20, Stages: 5, Items: 100_000, Disk: 16 << 30, Processes: 8192, Backlog: 32 << 20, Calls: 16384},
		Fetch:  source.Fetcher{Timeout: time.Minute, MaxSize: 64 << 20},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got.Agents["default"].GetCommand().GetShell() != "./agent.sh" || got.Environment.GetSetup() != "make deps" {
		t.Errorf("got %v and %v", got.Agents, got.Environment)
	}
}

func TestABadValueNamesItsLineOrVariable(t *testing.T) {
	dir := project(t, "langauge: ja\nlanguage: fr\nlease: 1ms\nlimits: {items: 0}\nconcurrency: 0\n")
	_, err := Load(dir, variables(map[string]string{"AGENTLOOP_LIMITS_CASE": "big"}))
	for _, want := range []string{
		`agentloop.yaml:1:1: unknown key "langauge"; did you mean "language"?`, "agentloop.yaml:2:11: language", "agentloop.yaml:3:8: lease",
		"agentloop.yaml:4:17: items", "agentloop.yaml:5:14: concurrency", `AGENTLOOP_LIMITS_CASE: case cannot be "big"`,
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q is not in:\n%v", want, err)
		}
	}
}

func TestLanguage(t *testing.T) {
	for want, names := range map[string][]string{
		"en": {"en", "EN", "en-US", " English "},
		"ja": {"ja", "ja_JP.UTF-8", "Japanese", "日本語", "ＪＡ"},
		"":   {"", "fr", "javanese"},
	} {
		for _, name := range names {
			if got, known := Language(name); got != want || known != (want != "") {
				t.Errorf("Language(%q) = %q, %v", name, got, known)
			}
		}
	}
}
