package main

const (
	quoted   = "Revenue rose to $120 million in 2025, from $100 million"
	footnote = "[^1]\n\n[^1]: a.txt \"" + quoted + "\"\n"
	stage    = "role: R, gates: [file: {path: a}]"
	agent    = "agents: {default: {command: x}}\n"
)

// The first of each list is the usual shape, and the rest are awkward ones.
var (
	markdownShapes = shapes(
		"«## Part §\n\nThe team shipped **version §** on time. It works.\n\n- one item\n- another\n\n»",
		"«word »", "«a»", "«a\n»", "«\n»a", "a« »b", "«語»", "«これは文です。»", "«A b. »", "«Dr. »", "«.»", "«!?»",
		"«```\n»", "«```go\n»", "«~~~a\n```b\n»", "«`»", "«`a ``b »", "«\"a »", "«「あ»", "«「あ。»", "«(»", "«(a. »", "«(»«)»", "«“a. »",
		"«[»", "«[»a«]»", "«[a](»", "«[a](<b»", "«![[]()»", "«[a]»", "«[a§]: b\n»«[a§] »", "«[^»", "«*a »", "«*a_ »", "«a* »", "«*»a«*»", "«*a **b »« c** d*»", "«~~a »",
		"«>»a", "«> »a", "«> a\n»", "«- »a", "«- a\n»", "«1. a\n»", "- a\n«  b\n»", "- a\n«  - b\n»", "«# a\n»", "«#»", "«# a\n## b\n### c\n»", "«---\n»", "«a\n===\n»", "«[*a*](b) »",
		"«<»", "«<a »", "«<div>»", "«<!--»", "a «<!--»", "a «<?»", "«<!--\n»", "«&»", "«\\»", "«|»", "«|a»\n«|-»\n«|b»\n", "|a|b|\n|-|-|\n«|c|d|\n»", "«|a»\n«|-»\n«b\n»", "«a: b\n»", "«**a:** »",
		"---\n«k§: v\n»---\n", "---\na: «[»\n---\n", "«http://a.b/»",
	)
	caseShapes = shapes(
		"# Case: x\n- **Domain:** sales\n\n## Pattern/Technique\n«Why it failed, in line §.\n»## Lessons and Heuristics\n«- Do: keep rule §.\n»",
		"# Case: x\n«- **Guard:** `a§`\n»", "# Case: x\n«- **Trigger/Context:** a§\n»", "# Case: x\n- **Trigger/Context:** a\n«  more\n»", "«# Case: x\n»",
		"# Case: x\n«## Artifact/Snippet/Prompt\n```\na\n```\n»", "# Case: x\n## Lessons and Heuristics\n- Do: a\n«  more\n»", "# Case: x\n«- Don't: say \"a§\"\n»",
		"# Case: x\n- **Banned:** «a§, »", "# Case: x\n«- **Dmain§:** a\n»", "# Case: x\n## Artifact/Snippet/Prompt\n«````a\n```\n»",
	)
	lessonShapes = shapes(
		"# Lessons\n«## Mistake §\n- Problem: it broke in way §\n- Fix: never do thing §\n\n»",
		"«- Never do thing §\n»", "«- Never do it\n»", "|Mistake|Fix|\n|-|-|\n«|a§|b§|\n»", "# Lessons\n«Always check §.\n\n»",
	)
	pipelineShapes = shapes(
		agent+"stages:\n«- {id: s§, prompt: \"Do {{.goal}}\", outputs: [o§], "+stage+"}\n»",
		agent+"stages:\n«- {id: s§, needs: [], outputs: [o], "+stage+"}\n»", agent+"stages:\n«- {id: s§, needs: [], "+stage+"}\n»- {id: z, needs: [«s§,»], "+stage+"}",
		agent+"stages:\n«- {id: s§, needs: [t§], "+stage+"}\n»", agent+"stages:\n- {id: a, outputs: [«o§,»], notes: [«n§,»], "+stage+"}",
		agent+"stages:\n- {id: a, role: R, gates: [«file: {path: a§},»]}", agent+"stages:\n- {id: a, prompt: \"«{{.goal}} »\", "+stage+"}",
		agent+"stages:\n- {id: a, prompt: \"«{{if .goal}}»«{{end}}»\", "+stage+"}", agent+"inputs: {«i§: {default: a},»}\nstages:\n«- {id: s§, "+stage+"}\n»",
		"agents: {«a§: {command: x},»}\nstages:\n«- {id: s§, agent: a§, "+stage+"}\n»", agent+"environment: {env: [«V§,»]}\nstages: [{id: a, "+stage+"}]",
		"«k§: v\n»", "«k§: v\n»\"", "a: «[»", "«- »a", "a: «x»", "a: \"«x\n»", "«# c\n»", "«---\n»", "a: &a [x]\nb: [«*a,»]",
	)
	reportShapes = shapes(
		"«{\"Action\":\"run\",\"Package\":\"p\",\"Test\":\"T§\"}\n{\"Action\":\"pass\",\"Package\":\"p\",\"Test\":\"T§\"}\n»",
		"«{\"Action\":\"output\",\"Package\":\"p\",\"Test\":\"T\",\"Output\":\"x\\n\"}\n»", "«{\"Action\":\"run\",\"Package\":\"p§\",\"Test\":\"T\"}\n{\"Action\":\"fail\",\"Package\":\"p§\"}\n»",
		"«{\"Action\":\"fail\",\"Package\":\"p\",\"Test\":\"T/s§\"}\n»", "{\"Action\":\"fail\",\"Package\":\"p\",\"Test\":\"T«/s»\"}\n", "«{\"Action\":\"»",
		"<testsuite>«<testcase name=\"t§\"><failure>no</failure></testcase>»</testsuite>", "«<testsuite/>»", "«<testsuite>»«</testsuite>»", "<testsuite>«<a>»",
		"<testsuite><testcase><failure message=\"«a»b\">«aa»</failure></testcase></testsuite>", "<testsuite «a§=\"b\" »/>",
		"TAP version 13\n«ok § - a\n»", "TAP version 13\n«not ok § - a\n  ---\n»", "TAP version 13\nnot ok 1\n«# more\n»", "TAP version 14\n«# Subtest: a\n    ok 1\n    1..1\nok §\n»", "1..1\n«    »ok 1\n",
		"running 1 test\n«test t§ ... FAILED\n»«---- t§ stdout ----\nx\n»", "«running 1 test\n»",
		"{\"numTotalTests\":1,\"testResults\":[{\"assertionResults\":[«{\"title\":\"t§\",\"status\":\"failed\"},»{}]}]}", "«x»", "«x\n»", "«\x1b[»",
	)
	sarifShapes = shapes(
		`{"runs":[{"results":[«{"ruleId":"r","level":"error","message":{"text":"bad §"}},»{}]}]}`,
		`{"runs":[{"tool":{"driver":{"rules":[«{"id":"r§"},»{}]}},"results":[«{"ruleId":"r§"},»{}]}]}`,
		`{"runs":[{"tool":{"driver":{"rules":[«{"id":"r§"},»{}]}},"invocations":[{"ruleConfigurationOverrides":[«{"descriptor":{"id":"r§"},"configuration":{"level":"note"}},»{}]}],"results":[«{"ruleId":"r§"},»{}]}]}`,
		`{"runs":[{"tool":{"extensions":[«{},»{}]},"results":[«{},»{}]}]}`,
		`{"runs":[{"results":[{"message":{"text":"«{§}»","arguments":[«"a",»"b"]}}]}]}`, `{"runs":«[»`, "«\n»",
	)
	citedShapes = shapes(
		"«Revenue rose to $120 million.[^§]\n\n»«[^§]: a.txt \""+quoted+"\"\n»",
		"«It was §.[^1] »"+footnote, "It rose«[^§]»\n\n«[^§]: a.txt \""+quoted+"\"\n»", "A.[^1]\n\n[^1]: a.txt «\"rose to\" »", "A.[^1]\n\n[^1]: a.txt «\"»", "A.[^1]\n\n[^1]: «a »\"rose\"",
		"A.[^1]\n\n[^1]: a.txt \"«rose … »\"", "«[^§]:\n»", "«[^1]: a\n»", "«[^a]: »", "«|a»\n«|-»\n«|1[^1]»\n\nA."+footnote,
	)
	figureShapes = shapes(
		"«Sales rose 12.5% to $1,200 million in 2025. »",
		"«1»", "«1,»", "«1,000»", "«§ »", "«1.»", "«1-»", "«$»1", "«1 + »1 = 2", "«(»1«)» = 1", "«(1) »", "«1 = »1", "«1 + 1 = 2, »", "«one »", "«hundred »", "«一»", "«1億»", "«三割»", "«1% »", "«May 1, »", "«1 of »",
	)
	rowShapes = shapes(
		"a,b,c\n«§,\"Smith, Jo\",text\n»",
		"a,b\n«x»", "«c§,»\n«1,»\n", "a,b\n«\"x,y\n»", "a,b\n«x\"y,z\n»", "a,b\n«x\"y,\"z\n»", "a,b\n«\"\"x,\"\"\n»", "a,b\n\"«x\n»", "a,b\n«x\",\"y\n»", "a\tb\n«\"x\ty\n»", "«\n»a", "«\"»", "a,b\n«a,b\n»",
		"«{\"a\":\"§\",\"b\":[1]}\n»", "{\"a\":«[»", "{«\"k§\":1,»\"a\":1}",
	)
	jsonShapes = shapes(
		`[«{"name":"item §","tags":["a"]},»{}]`,
		"[«1,»1]", "«[»«]»", "«[»1«]»", `«{"a":»`, `«{"not":»{}«}»`, "«{»", "«{}»", `{"a":"«{»`, `{«"k§":1,»"a":1}`, `{"properties":{«"k§":{},»"a":{}}}`,
	)
)
