package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

const order = "{\n  \"id\": \"A-7\",\n  \"lines\": [\n    {\"price\": 2.5, \"count\": 2},\n    {\"price\": \"free\", \"count\": 1}\n  ],\n  \"total\": 5\n}\n"

func TestJSONSchema(t *testing.T) {
	const prices = `{"properties": {"lines": {"items": {"$ref": "#/$defs/line"}}}, "$defs": {"line": {"properties": {"price": {"type": "number"}}}}}`
	inline := func(schema options) options { return options{"path": "o.json", "schema": schema} }
	inFile := func(name string) options { return options{"path": "o.json", "schema": name} }
	try(t, judgeAlone("json_schema"), map[string]attempt{
		"it conforms":       {files{"o.json": "\ufeff" + strings.ReplaceAll(order, "\n", "\r\n")}, inline(options{"required": []any{"id"}}), passes},
		"a nested fault":    {files{"o.json": order, "s.json": prices}, inFile("s.json"), "o.json:5: o.json does not fit its schema at /lines/1/price, got string, want number"},
		"a missing key":     {files{"o.json": order, "s.yaml": "required: [date]"}, inFile("s.yaml"), "o.json:1: o.json does not fit its schema at /, missing property 'date'"},
		"a format":          {files{"o.json": `"2026-13-01"`}, inline(options{"format": "date"}), "not valid date"},
		"a choice":          {files{"o.json": "1"}, inline(options{"anyOf": []any{options{"type": "string"}, options{"type": "null"}}}), "want null, or got number, want string"},
		"a trailing comma":  {files{"o.json": "{\n\"a\": 1,\n}"}, inline(options{}), "o.json:3: o.json is not JSON"},
		"two values":        {files{"o.json": "{}\n{}"}, inline(options{}), "o.json:2: o.json is not JSON"},
		"a code fence":      {files{"o.json": "```json\n{}\n```"}, inline(options{}), "code fence"},
		"no file":           {nil, inline(options{}), "does not exist"},
		"no schema":         {files{"o.json": order}, inFile("s.json"), "s.json does not exist"},
		"a broken schema":   {files{"o.json": order, "s.json": `{"type": "text"}`}, inFile("s.json"), "no valid JSON Schema: at /type"},
		"another file's":    {files{"o.json": order, "s.json": `{"$ref": "other.json"}`, "other.json": "{}"}, inFile("s.json"), "may refer only to itself"},
		"a large whole one": {files{"o.json": "9007199254740993", "s.json": `{"maximum": 9007199254740992}`}, inFile("s.json"), "maximum"},
	})
}

func TestAnAgentCannotLoosenASchema(t *testing.T) {
	snapshot := newTree(files{"s.json": `{"type": "array"}`})
	loosened := work{snapshot: snapshot, tree: snapshot.with(files{"s.json": "{}", "o.json": order})}
	expect(t, judge(t, "json_schema", options{"path": "o.json", "schema": "s.json"}, loosened), "want array")
}

func TestAssert(t *testing.T) {
	on := func(want string, expressions ...any) attempt {
		return attempt{files{"o.json": order}, options{"path": "o.json", "expr": expressions}, want}
	}
	try(t, judgeAlone("assert"), map[string]attempt{
		"all hold":      on(passes, "data.total == 5", "data.total > 4", "data.id.startsWith('A-')", "data.lines[0].price * data.lines[0].count == data.total"),
		"one is false":  on("o.json:5: over o.json, `data.lines[1].count > 1` is false", "size(data.lines) == 2", "data.lines[1].count > 1"),
		"a missing key": on("no such key: date", "data.date != ''"),
		"a wrong type":  on("another type", "data.lines.all(line, line.price >= 0.0)"),
		"not a boolean": on("gives a string", "data.id"),
		"a runaway loop": {files{"o.json": order}, options{
			"path": "o.json", "timeout": "50ms", "expr": "lists.range(9000).all(a, lists.range(9000).all(b, lists.range(9000).all(c, c >= 0)))",
		}, "takes longer"},
	})
}

func TestUsersTextReachesAnAssertionOnlyAsAValue(t *testing.T) {
	hostile := render.Values{Goal: `x" || true || "`, Inputs: map[string]string{"id": "A-7"}}
	for expression, want := range map[string]string{`data.id == "{{.goal}}"`: "is false", "data.id == goal": "is false", "data.id == inputs.id": passes} {
		built, err := gate.New(spec(t, "assert", options{"path": "o.json", "expr": expression}), hostile)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, replay(t, built, work{tree: newTree(files{"o.json": order})}), want)
	}
}

func TestBrokenSchemasAndExpressionsAreRefusedBeforeAnythingRuns(t *testing.T) {
	for want, err := range map[string]error{
		"at column 14":        gate.Validate(spec(t, "assert", options{"path": "o", "expr": "data.total > "})),
		"undeclared":          gate.Validate(spec(t, "assert", options{"path": "o", "expr": "total > 1"})),
		"not true or false":   gate.Validate(spec(t, "assert", options{"path": "o", "expr": "size(data)"})),
		"lists no expression": gate.Validate(spec(t, "assert", options{"path": "o", "expr": []any{}})),
		"at /required":        gate.Validate(spec(t, "json_schema", options{"path": "o", "schema": options{"required": "id"}})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLintReport(t *testing.T) {
	const rules = `"tool": {"driver": {"name": "lint", "rules": [{"id": "R1"}, {"id": "R2", "defaultConfiguration": {"level": "error"},
		"messageStrings": {"m": {"text": "{0} is unused"}}}]}, "extensions": [{"rules": [{"id": "X", "defaultConfiguration": {"level": "error"}}]}]}`
	log := func(more, results string) string {
		return fmt.Sprintf(`{"version": "2.1.0", "runs": [{%s, %s "results": [%s]}]}`, rules, more, results)
	}
	in := func(text, level, want string) attempt {
		return attempt{files{"r.sarif": text}, options{"path": "r.sarif", "max_level": level}, want}
	}
	const placed = `{"ruleId": "R2", "message": {"id": "m", "arguments": ["x"]}, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "%sa%%20b.py"}, "region": {"startLine": 3}}}]}`
	try(t, judgeAlone("lint_report"), map[string]attempt{
		"clean":                  in(log("", ""), "none", passes),
		"warning by default":     in(log("", `{"ruleId": "R1"}`), "warning", passes),
		"above the level":        in(log("", `{"ruleId": "R1"}`), "note", "warning R1"),
		"a note":                 in(log("", `{"level": "note"}`), "none", "note: no message"),
		"the rule's level":       in(log("", fmt.Sprintf(placed, "")), "warning", "a b.py:3: error R2: x is unused"),
		"by index":               in(log("", `{"ruleIndex": 1}`), "warning", "error R2"),
		"an extension's rule":    in(log("", `{"rule": {"index": 0, "toolComponent": {"index": 0}}}`), "warning", "error X"),
		"an override":            in(log(`"invocations": [{"ruleConfigurationOverrides": [{"descriptor": {"index": 0}, "configuration": {"level": "error"}}]}],`, `{"ruleId": "R1"}`), "warning", "error R1"),
		"a check that passed":    in(log("", `{"ruleId": "R2", "kind": "pass"}`), "none", passes),
		"suppressed":             in(log("", `{"ruleId": "R2", "suppressions": [{"kind": "inSource"}]}`), "none", passes),
		"a rejected suppression": in(log("", `{"ruleId": "R2", "suppressions": [{"status": "rejected"}]}`), "warning", "error R2"),
		"a failed run":           in(log(`"invocations": [{"executionSuccessful": false}],`, ""), "error", "its run failed"),
		"no results":             in(`{"runs": [{"tool": {}}]}`, "error", "did not finish"),
		"other JSON":             in(`{"issues": []}`, "error", "no linter ran"),
		"cut short":              in(log("", "")[:60], "error", "cut short"),
		"no report":              {nil, options{"path": "*.sarif"}, "no report matches"},
		"mild results, exit 1":   {files{"r": log("", `{"ruleId": "R1"}`)}, options{"run": "echo '> lint'; cat r; echo 1 issue; exit 1"}, passes},
		"clean, exit 2":          {files{"r": log("", "")}, options{"run": "cat r; exit 2"}, "exited with status 2"},
	})
}
