package testreport_test

import "testing"

var runnerSamples = map[string]sample{
	"cargo test": {
		`     Running unittests src/lib.rs (target/debug/deps/shop-2eeb798e46b18181)

running 4 tests
test t::bad ... FAILED
test t::noisy ... a child's output
ok
test t::panics - should panic ... ok
test t::slow ... ignored, takes an hour

failures:

---- t::bad stdout ----
test fake ... ok
thread 't::bad' panicked at src/lib.rs:6:5:

test result: FAILED. 2 passed; 1 failed; 1 ignored
     Running tests/it.rs (target/debug/deps/it-798cfd2e897ea8d2)

running 2 tests
test deep ...
thread 'deep' has overflowed its stack
   Doc-tests shop

running 1 test
test src/lib.rs - total (line 12) ... ok

test result: ok. 1 passed
`,
		`fail shop src/lib.rs: t::bad @src/lib.rs:6
pass shop src/lib.rs: t::noisy
pass shop src/lib.rs: t::panics
skip shop src/lib.rs: t::slow
fail it tests/it.rs: deep (unfinished)
pass shop doc-tests: src/lib.rs - total`,
	},
	"cargo that cannot compile": {"error[E0425]: cannot find x\nerror: could not compile `shop` (lib test)\n", "broken the crate does not build"},
	"jest": {
		`{"numFailedTests":1,"numTotalTests":3,"testResults":[
{"name":"/w/a.test.js","status":"failed","message":"","assertionResults":[
 {"ancestorTitles":["cart"],"title":"adds","status":"passed","failureMessages":[]},
 {"ancestorTitles":[],"title":"rounds","status":"failed","failureMessages":["Error\n    at Object.toBe (/w/a.test.js:8:20)"]},
 {"ancestorTitles":[],"title":"later","status":"pending","failureMessages":null}]},
{"name":"/w/b.test.js","status":"failed","message":"Cannot find module","assertionResults":[]}]}`,
		"pass /w/a.test.js: cart > adds\nfail /w/a.test.js: rounds @/w/a.test.js:8\nskip /w/a.test.js: later\nbroken /w/b.test.js does not load",
	},
	"vitest with a hook that fails": {
		`{"numTotalTestSuites":1,"numTotalTests":1,"testResults":[{"assertionResults":[{"ancestorTitles":[],"title":"a","status":"skipped"}],"status":"failed","message":"no database","name":"a.test.ts"}]}`,
		"skip a.test.ts: a\nproblem a.test.ts fails outside any test",
	},
	"events of a run that was killed": {
		`{"agentloop":"broken","suite":"b.py"}
{"agentloop":"running","suite":"a.py","name":"one"}
{"agentloop":"passed","suite":"a.py","name":"one"}
{"agentloop":"running","suite":"a.py","name":"two","file":"a.py","line":5}
{"agentloop":"pas`,
		"pass a.py: one\nfail a.py: two @a.py:5 (unfinished)\nbroken b.py does not load",
	},
}

func TestRunnersOwnFormats(t *testing.T) { expectAll(t, runnerSamples) }
