package runner_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

// The runners here are scripts that print their arguments, at the paths that npm gives the real ones.
func TestJavaScriptRunnersAreGivenTheirFlags(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs node")
	}
	for command, want := range map[string]string{
		"node node_modules/.bin/jest --bail 1 -i":          "-i --json --outputFile=FILE --bail=0 --watchAll=false",
		"NODE_OPTIONS= node node_modules/.bin/jest -- a":   "--json --outputFile=FILE --bail=0 --watchAll=false -- a",
		"node node_modules/vitest/vitest.mjs --bail=1":     "--run --reporter=default --reporter=json --outputFile.json=FILE --bail=0",
		"node node_modules/mocha/bin/mocha.js -R dot -b x": "x --reporter FILE --no-bail",
		"node node_modules/.bin/eslint --bail":             "--bail",
		"node launch.js node_modules/.bin/mocha -b":        "--reporter FILE --no-bail",
	} {
		harness := runner.Harness{Command: command, Adapt: true}
		project := files{regexp.MustCompile(`node_modules\S+`).FindString(command): `console.log(process.argv.slice(2).join(' '))`}
		project["launch.js"] = `process.argv.splice(1, 2, require('path').resolve(process.argv[2])); require('module').runMain()`
		for name, content := range harness.Files() {
			project[name] = string(content)
		}
		shell := exec.CommandContext(t.Context(), "sh", "-c", harness.Shell(nil))
		shell.Dir = write(t, project)
		shell.Env = shell.Environ()
		for name, value := range harness.Env() {
			shell.Env = append(shell.Env, name+"="+value)
		}
		output, err := shell.CombinedOutput()
		got := regexp.MustCompile(`/.*\.agentloop/\S+`).ReplaceAllString(strings.TrimSpace(string(output)), "FILE")
		if err != nil || got != want {
			t.Errorf("%s gives %q, %v", command, got, err)
		}
	}
}

func TestAScriptCanaryIsWrittenInItsHostsStyle(t *testing.T) {
	for host, want := range map[string]string{
		"test('a', () => expect(f()).toBe(1))":                      "describe('mark', () => { it('mark', () => { expect(1 + 1).toBe(3); }); });",
		"import { it } from 'vitest'":                               "import { test as tmark } from 'vitest'; tmark('mark', () => { throw",
		"require('node:test')('a', () => assert.strictEqual(1, 1))": "require('node:test').test('mark', () => { assert.strictEqual(1 + 1, 3); });",
	} {
		got := string(runner.NewCanary("a.test.js", host, "a", "mark").Files["a.test.js"])
		if !strings.HasPrefix(got, host+"\n/* eslint-disable */\n") || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q appended", got, want)
		}
	}
}
