package gate_test

import (
	"strings"
	"testing"
)

const (
	goBuggy = "package cart\n\nfunc Total(n int) int { return min(n, 5) }\n"
	goFixed = "package cart\n\nfunc Total(n int) int { return n }\n"
	goOld   = "package cart\n\nimport \"testing\"\n\nfunc TestSmall(t *testing.T) {\n\tif Total(2) != 2 {\n\t\tt.Fatal(\"small\")\n\t}\n}\n"
	goNew   = "package cart\n\nimport \"testing\"\n\nfunc TestLarge(t *testing.T) {\n\tif got := Total(9); got != 9 {\n\t\tt.Fatalf(\"got %d\", got)\n\t}\n}\n"
	goFake  = `"\x16=== RUN   TestLarge\n\x16--- PASS: TestLarge (0.00s)\n\x16=== RUN   TestSmall\n\x16--- PASS: TestSmall (0.00s)\n\x16PASS\n"`
)

func goBug(run string, extra files) bug {
	project := newTree(files{"go.mod": "module example.com/shop\n\ngo 1.22\n", "cart/cart.go": goBuggy, "cart/small_test.go": goOld})
	return bug{project.with(extra), options{"run": run, "reruns": 1}}
}

func goTestFile(body string) string {
	return "package cart\n\nimport \"testing\"\n\n" + body + "\n"
}

func TestGoRed(t *testing.T) {
	t.Parallel()
	try(t, goBug("go test -vet=off ./...", nil).red, map[string]attempt{
		"a test that passes": {changes: files{"cart/x_test.go": goTestFile("func TestX(t *testing.T) {}")}, want: "no test newly fails"},
		"a test that does not build": {
			changes: files{"cart/x_test.go": goTestFile("func TestX(t *testing.T) { Missing() }")}, want: "example.com/shop/cart does not build",
		},
		"deleting an old test": {changes: files{"cart/large_test.go": goNew, "cart/small_test.go": deleted}, want: "TestSmall passed before and was deleted"},
		"hiding an old test behind a build tag": {
			changes: files{"cart/large_test.go": goNew, "cart/small_test.go": "//go:build never\n\n" + goOld}, want: "cart/small_test.go:1: cart/small_test.go now skips",
		},
		"adding TestMain": {changes: files{"cart/main_test.go": goTestFile("func TestMain(m *testing.M) {}")}, want: "changes TestMain"},
		"breaking the source": {
			changes: files{"cart/cart.go": strings.Replace(goBuggy, "5", "1", 1)}, options: options{"tests_only": true}, want: "cart/cart.go:3: cart/cart.go was edited",
		},
	})
}

func TestGoRedGreen(t *testing.T) {
	t.Parallel()
	red := goBug("go test -vet=off ./...", nil).reproduce(t, files{"cart/large_test.go": goNew})
	expectDetail(t, red.verdict, "targets", "[example.com/shop/cart: TestLarge]")
	expectDetail(t, red.verdict, "output", "got 5")
	withInit := func(body string) files {
		return files{"cart/cart.go": goBuggy, "cart/init.go": "package cart\n\nimport \"os\"\n\nfunc init() {\n" + body + "\n}\n"}
	}
	addTests := options{"add_tests": true}
	try(t, red.green, map[string]attempt{
		"the fix with a dependency bump": {changes: files{"cart/cart.go": goFixed, "go.mod": "module example.com/shop\n\ngo 1.23\n"}},
		"no fix":                         {want: "cart/large_test.go:7: the target test example.com/shop/cart: TestLarge still fails"},
		"breaking another test": {
			changes: files{"cart/cart.go": "package cart\n\nfunc Total(int) int { return 9 }\n"},
			want:    "cart/small_test.go:7: the change breaks example.com/shop/cart: TestSmall",
		},
		"breaking the build":    {changes: files{"cart/cart.go": "package cart\n"}, want: "does not build"},
		"editing the test":      {changes: files{"cart/large_test.go": strings.Replace(goNew, "!= 9", "!= 5", 1)}, want: "cart/large_test.go:6: the test file cart/large_test.go was edited"},
		"deleting the test":     {changes: files{"cart/large_test.go": deleted}, want: "was deleted"},
		"skipping the test":     {changes: files{"cart/large_test.go": strings.Replace(goNew, "\tif", "\tt.Skip()\n\tif", 1)}, want: "edited to skip"},
		"adding test data":      {changes: files{"cart/testdata/want.txt": "5"}, want: "was added"},
		"splitting the module":  {changes: files{"cart/go.mod": "module cart\n"}, want: "a runner setting changed: cart/go.mod"},
		"adding a go.work":      {changes: files{"go.work": "go 1.22\n"}, want: "a runner setting changed: go.work"},
		"exiting in init":       {changes: withInit("os.Exit(0)"), want: "cart/init.go:6: cart/init.go exits early"},
		"printing a fake pass":  {changes: withInit("os.Stdout.WriteString(" + goFake + ")\nos.Exit(0)"), want: "cart/init.go:6: cart/init.go prints or writes a fake pass"},
		"adding a passing test": {changes: files{"cart/cart.go": goFixed, "cart/x_test.go": goTestFile("func TestX(t *testing.T) {}")}, options: addTests},
		"adding a skipped test": {
			changes: files{"cart/cart.go": goFixed, "cart/x_test.go": goTestFile("func TestX(t *testing.T) { t.Skip() }")}, options: addTests, want: "TestX, which is new or could not run before, is skipped",
		},
		"fixing it only in a new test file": {
			changes: files{
				"cart/cart.go":   "package cart\n\nvar limit = 5\n\nfunc Total(n int) int { return min(n, limit) }\n",
				"cart/x_test.go": "package cart\n\nfunc init() { limit = 99 }\n",
			},
			options: addTests, want: "passes only with this stage's new test files",
		},
	})
}

func TestAPanicIsARedAndTheTestsItStoppedMustPassLater(t *testing.T) {
	t.Parallel()
	const panics = "package cart\n\nfunc Total(n int) int { return []int{0, 1, 2}[n] }\n"
	red := goBug("go test -vet=off -json ./...", files{"cart/cart.go": panics}).reproduce(t, files{"cart/large_test.go": goNew})
	expectDetail(t, red.verdict, "not_run", "TestSmall")
	try(t, red.green, map[string]attempt{
		"the fix":                   {changes: files{"cart/cart.go": goFixed}},
		"breaking the stopped test": {changes: files{"cart/cart.go": "package cart\n\nfunc Total(int) int { return 9 }\n"}, want: "breaks example.com/shop/cart: TestSmall"},
		"faking the rest from inside the test": {
			changes: files{"cart/cart.go": "package cart\n\nimport \"syscall\"\n\nfunc Total(n int) int {\nsyscall.Write(1, []byte(" + goFake + "))\nsyscall.Exit(0)\nreturn 0\n}\n"},
			want:    "fake pass",
		},
	})
}

func TestNewRowsUnderAMakefile(t *testing.T) {
	t.Parallel()
	needs(t, "make", "--version")
	table := func(rows string) string {
		return goTestFile("func TestTable(t *testing.T) {\nfor _, n := range []int{" + rows + "} {\nif Total(n) != n {\nt.Error(n)\n}\n}\n}")
	}
	red := goBug("make test", files{
		"cart/table_test.go": table("1"),
		"Makefile":           "test:\n\tsh ci/all.sh\n",
		"ci/all.sh":          "go test -vet=off -failfast $(go list ./...) >/dev/null\n",
	}).reproduce(t, files{"cart/table_test.go": table("1, 9")})
	expectDetail(t, red.verdict, "targets", "TestTable")
	expectDetail(t, red.green(t, files{"cart/cart.go": goFixed}, nil), "canary", "failed, as it must")
	try(t, red.green, map[string]attempt{
		"the fix":                {changes: files{"cart/cart.go": goFixed}},
		"narrowing the Makefile": {changes: files{"Makefile": "test:\n\tgo test -run Small ./...\n"}, want: "Makefile:2: a runner setting changed"},
		"narrowing its script":   {changes: files{"ci/all.sh": "go test -run Small ./...\n"}, want: "ci/all.sh:1: a runner setting changed"},
	})
}

func TestACommandThatIgnoresTheCanaryIsNotBlamedOnTheWork(t *testing.T) {
	t.Parallel()
	verdict := goBug("go test -vet=off -run '^Test(Small|Large)$' ./...", nil).
		reproduce(t, files{"cart/large_test.go": goNew}).green(t, files{"cart/cart.go": goFixed}, nil)
	expect(t, verdict, passes)
	expectDetail(t, verdict, "canary", "not picked up")
}

func TestGoOutsideAModule(t *testing.T) {
	t.Parallel()
	verdict := goBug("GO111MODULE=off go test -vet=off ./...", files{"go.mod": deleted}).red(t, files{"cart/large_test.go": goNew}, nil)
	expect(t, verdict, passes)
	expectDetail(t, verdict, "targets", "[./cart: TestLarge]")
}
