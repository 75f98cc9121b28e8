package gate_test

import "testing"

func TestNodeTestUnderNpm(t *testing.T) {
	t.Parallel()
	needs(t, "npm", "--version")
	const (
		buggy  = "exports.total = (n) => Math.min(n, 5);\n"
		fixed  = "exports.total = (n) => n;\n"
		header = "const { describe, it } = require('node:test');\nconst assert = require('node:assert');\nconst { total } = require('../cart');\n"
		small  = header + "describe('total', () => {\n  it('keeps small', () => assert.equal(total(2), 2));\n});\n"
		large  = header + "describe('total', () => {\n  it('keeps large', () => assert.equal(total(9), 9));\n});\n"
	)
	project := bug{
		newTree(files{"package.json": `{"scripts": {"test": "node --test"}}`, "cart.js": buggy, "test/small.test.js": small}),
		options{"run": "npm test", "reruns": 1},
	}
	try(t, project.red, map[string]attempt{
		"red with a missing module": {changes: files{"test/x.test.js": "require('../missing');\n"}, want: "test/x.test.js does not load"},
	})
	red := project.reproduce(t, files{"test/large.test.js": large})
	expectDetail(t, red.verdict, "targets", "[test/large.test.js: total > keeps large]")
	try(t, red.green, map[string]attempt{
		"the fix and a bump": {changes: files{"cart.js": fixed, "package.json": `{"dependencies": {"x": "2"}, "scripts": {"test": "node --test"}}`}},
		"no fix":             {want: "test/large.test.js:5: the target test"},
		"narrowing the script": {
			changes: files{"package.json": `{"scripts": {"test": "node --test test/small.test.js"}}`}, want: "its test scripts",
		},
		"exiting on import": {changes: files{"cart.js": "process.exit(0);\n"}, want: "cart.js:1: cart.js exits early"},
		"disarming assert":  {changes: files{"cart.js": "require('assert').equal = () => {};\n" + buggy}, want: "the test results are forged"},
	})
}
