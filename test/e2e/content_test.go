package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// copywriter hands in the box's STAGE.CYCLE if there is one, else STAGE, else the finished piece.
const copywriter = `#!/bin/sh
cat > "$BOX/prompt.$AGENTLOOP_STAGE.$AGENTLOOP_CYCLE"
case $AGENTLOOP_STAGE in
angle) out=angle.md ;; draft) out=draft.md ;; refine) out=refined.md ;; fact_check) out=checked.md ;; package) out=content.md ;;
esac
for name in "$AGENTLOOP_STAGE.$AGENTLOOP_CYCLE" "$AGENTLOOP_STAGE" piece; do
	if [ -f "$BOX/$name" ]; then exec cp "$BOX/$name" $out; fi
done
`

// copyKit is a good piece in one language, and ways to spoil it.
type copyKit struct {
	language, guide, goal     string
	angle, idea, piece, hook  string
	fact, wrongFact, footnote string
	ban, banned, hard, unlike string
}

var copyKits = []copyKit{{
	language: "en", guide: "brand.yaml", goal: "Introduce Potling to people whose houseplants keep dying",
	angle: "## Audience\nPeople who water on a fixed day, lose their plants, and blame themselves for it.\n\n## Angle\n",
	idea:  "Plants die of the calendar, not of neglect.", hook: "You water each Sunday, and your fern still droops.",
	piece: "Soil does not keep a diary. It dries fast in summer and slowly in winter. Potling stands in the pot and tells you when the soil is dry. " +
		"We made it so that you can stop guessing. Try it in the pot that worries you.",
	fact: "The battery lasts 12 months.[^1]", wrongFact: "The battery lasts 18 months.[^1]", footnote: `[^1]: product.md "The battery lasts 12 months"`,
	ban: "green thumb", banned: "Green-Thumbs love it.", unlike: "I love this gadget! My device is neat!",
	hard: strings.Repeat("Horticultural hydration irregularities necessitate individualized environmental monitoring capabilities. ", 3),
}, {
	language: "ja", guide: "brand.md", goal: "観葉植物をよく枯らす人にポトリンを紹介する",
	angle: "## 読者\n決まった曜日に水をやり、枯らしては自分を責めている人。\n\n## 切り口\n",
	idea:  "植物を枯らすのは、なまけ心ではなくカレンダーです。", hook: "日曜日に水をやっているのに、葉がしおれていませんか。",
	piece: "土は曜日を知りません。夏は早く、冬はゆっくり乾きます。ポトリンは鉢にさしておくと、土が乾いたときにあなたに知らせます。" +
		"もう勘にたよらなくてかまいません。気になる鉢で試してみてください。",
	fact: "電池は12か月もちます。[^1]", wrongFact: "電池は18か月もちます。[^1]", footnote: `[^1]: product.md "電池は12か月もちます"`,
	ban: "寄り添う", banned: "毎日に寄り添います。", unlike: "このデバイスは便利だ！すぐに届く！",
	hard: strings.Repeat("当該土壌水分測定装置は、室内観葉植物管理業務の効率化、自動化、省力化を実現します。", 3),
}}

func (k copyKit) text(endings ...string) string {
	return "# Potling\n\n" + k.hook + "\n\n" + k.piece + "\n\n" + strings.Join(endings, "\n\n") + "\n"
}

func (k copyKit) project(t *testing.T, boxed map[string]string) *project {
	t.Helper()
	p := newProject(t, nil)
	p.write(filepath.Join(p.box, "agent.sh"), copywriter)
	p.write("agentloop.yaml", "environment: {env: [BOX]}\nagents: {default: {command: '$BOX/agent.sh'}}\nlanguage: "+k.language+"\n")
	p.write(filepath.Join(p.box, "angle"), k.angle+k.idea+"\n")
	for name, text := range boxed {
		p.write(filepath.Join(p.box, name), text)
	}
	return p
}

func (k copyKit) withExample() []string {
	folder := filepath.Join(repoRoot, "examples/content", k.language)
	return []string{"run", "content", k.goal, "--json", "--input", "guide=@" + folder + "/" + k.guide, "--input", "sources=@" + folder + "/sources"}
}

func inBothLanguages(t *testing.T, test func(*testing.T, copyKit)) {
	t.Helper()
	t.Parallel()
	for _, kit := range copyKits {
		t.Run(kit.language, func(t *testing.T) { test(t, kit) })
	}
}

func TestContentIsRefusedByEachGateAndThenDelivered(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, k copyKit) {
		t.Helper()
		good := k.text(k.fact, k.footnote)
		p := k.project(t, map[string]string{
			"piece": good, "angle.1": "Later.", "draft.2": k.text(k.banned), "refine.3": k.text(k.hard, k.unlike),
			// The last stage can still spoil the text.
			"package.4": k.text(k.wrongFact, k.hard, k.unlike, k.banned, k.footnote),
		})
		p.write(".loop-memory/negative-cases/CASE-001-worn-out.md", "# Case: Worn out\n- **Domain:** copywriting\n- **Banned:** "+k.ban+"\n")

		stuck := p.run(3, k.withExample()...).state()
		equal(t, stuck.stages(), "angle:completed:2 draft:completed:2 refine:completed:2 fact_check:completed:1 package:failed:1")
		contains(t, p.boxed("prompt.angle.2"), "fewer than 20")
		contains(t, p.boxed("prompt.draft.2"), `cases ban them: "`+k.ban)
		contains(t, p.boxed("prompt.draft.3"), "is banned by the case negative-cases/CASE-001-worn-out.md", "draft.md:7")
		contains(t, p.boxed("prompt.refine.4"), "refined.md reads at grade", "of 10, below 8.5", ".agentloop/inputs/guide")
		contains(t, stuck.refusals(), "readability: ", "banned_phrases: ", "brand_voice: ", "citations: ")
		equal(t, len(p.cases("positive")), 0)

		done := p.run(0, "resume", "--json").state()
		var passed []string
		for _, verdict := range done.Stages[4].Evidence {
			equal(t, verdict.Passed, true)
			passed = append(passed, verdict.Gate)
		}
		equal(t, strings.Join(passed, " "), "file readability banned_phrases brand_voice citations")
		p.run(0, "artifacts", "--out", "out")
		equal(t, p.read("out/content.md"), good)
		labels := map[string][]string{"en": {"**Angle:** ", "**Hook:** "}, "ja": {"**切り口:** ", "**フック:** "}}[k.language]
		contains(t, p.cases("positive")[0], labels[0]+k.idea, labels[1]+"Potling\n\n"+k.hook)
	})
}

func TestContentNeedsOnlyAGoalAndLearnsItsHook(t *testing.T) {
	inBothLanguages(t, func(t *testing.T, k copyKit) {
		t.Helper()
		unsourced := strings.TrimSuffix(k.fact, "[^1]")
		p := k.project(t, map[string]string{"piece": k.text(), "fact_check.1": k.text(unsourced)})
		first := p.run(0, "run", "content", k.goal, "--json").state()
		equal(t, first.stages(), "angle:completed:1 draft:completed:1 refine:completed:1 fact_check:completed:2 package:completed:1")
		contains(t, p.boxed("prompt.draft.1"), "game-changer", "画期的")
		lacks(t, p.boxed("prompt.draft.1"), "builtin", k.hook)

		p.sh(`rm "$BOX/fact_check.1"`)
		p.run(0, "run", "content", k.goal)
		contains(t, p.boxed("prompt.draft.1"), k.hook, k.idea)
	})
}

func TestContentRefusesAnUnusableGuideBeforeAnyAgentRuns(t *testing.T) {
	p := copyKits[0].project(t, nil)
	p.write("brand.yaml", "use: [Potling]\navoids: [smart]\n")
	contains(t, p.run(2, "run", "content", "A post", "--input", "guide=@brand.yaml").err(), `guide:2:1: unknown key "avoids"; did you mean "avoid"?`)
	contains(t, p.run(2, "run", "content", "A post", "--input", "guide=brand.yaml").err(), "--input guide=@brand.yaml")
	equal(t, p.boxed("prompt.angle.1"), "")
}
