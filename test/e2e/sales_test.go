package e2e

import (
	"encoding/csv"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type salesCase struct {
	goal, sender, address, analysis, sequence, stock, footer, labels string
}

var salesCases = map[string]salesCase{
	"en": {
		goal: "Wireless sensors that text an alert when a cold room warms up", sender: "Coldwatch, Inc. <sales@coldwatch.example>",
		address:  "18 Example Street, Springfield, OH 45501",
		analysis: "They opened a chilled warehouse, and spoiled produce already costs them margin, so an early warning should matter to them.\n",
		sequence: "## Day 0\nSubject: =Your Dayton warehouse\n\nWho watches the chilled warehouse in Dayton at night?\n\n" +
			"## Day 4\nSubject: Night pickers\n\nNew pickers on the night shift leave doors open. Would an alert help?\n\n" +
			"## Day 10\nSubject: Spoiled produce\n\nIf spoiled produce is under control, I will stop here. Is it?\n",
		stock: "Subject: Re: hello\n\nHi [Name], I hope this email finds you well. Act now!\n", footer: "commercial message from Coldwatch, Inc.\r\n", labels: "**Hook:**",
	},
	"ja": {
		goal: "冷蔵室の温度上昇をすぐに知らせる無線センサー", sender: "コールドウォッチ営業部 <sales@coldwatch.example>", address: "〒100-0000 東京都千代田区見本町1-2-3",
		analysis: "川越に倉庫を開設したばかりで、青果の廃棄が粗利を下げている。温度の異常を早く知ることには価値があるはずだ。\n",
		sequence: "## ０日目\n件名：=川越の倉庫について\n\n川越に開設された倉庫は、夜間どなたが見ていますか。\n\n" +
			"## 4日目\n件名: 夜勤の負担\n\n夜勤の作業員が増えると、扉の閉め忘れも増えませんか。\n\n" +
			"## 10日目\n件名: 青果の廃棄\n\n青果の廃棄が解決済みでしたら、ご連絡はこれで最後にします。いかがですか。\n",
		stock: "件名: Re: ご案内\n\n〇〇様、突然のご連絡失礼いたします。今だけ完全無料です。\n", footer: "配信停止", labels: "**フック:**",
	},
}

// leadFacts end a row of a list, and are those that the English sequence uses.
const leadFacts = "Opened a chilled warehouse in Dayton. Hires pickers for the night shift. Spoiled produce costs margin.\n"

// salesProject's agent writes a stock sequence first, then one with its days out of order, then a good one.
func salesProject(t *testing.T, language string) (*project, []string) {
	t.Helper()
	c := salesCases[language]
	p := newProject(t, map[string]string{"agent.sh": byStage(`
icp) cat "$BOX/analysis" "$BOX/analysis" > icp.md;;
value_hypothesis) cp "$BOX/analysis" hypothesis.md;;
sequence) cat > "$BOX/prompt$AGENTLOOP_CYCLE"; cp "$BOX/sequence$AGENTLOOP_CYCLE" sequence.md;;
objections) for n in 1 2 3; do echo "## $n"; cat "$BOX/analysis"; done > objections.md;;`)})
	p.write("agentloop.yaml", p.read("agentloop.yaml")+"agents: {default: {command: ./agent.sh}}\nlanguage: "+language+"\n")
	for name, text := range map[string]string{"analysis": c.analysis, "sequence1": c.stock, "sequence2": strings.Replace(c.sequence, "10", "2", 1), "sequence3": c.sequence} {
		p.write(filepath.Join(p.box, name), text)
	}
	return p, []string{
		"run", "sales", c.goal, "--input", "lead=@" + filepath.Join(repoRoot, "examples/sales", language, "lead.md"),
		"--input", "sender=" + c.sender, "--input", "postal_address=" + c.address,
	}
}

func TestSalesPacksAVerifiedSequence(t *testing.T) {
	for language, c := range salesCases {
		t.Run(language, func(t *testing.T) {
			p, run := salesProject(t, language)
			got := p.run(0, append(run, "--input", "email=buyer@lead.example", "--input", "consent=met at a fair", "--apply", "--json")...).state()
			equal(t, got.stages(), "icp:completed:1 value_hypothesis:completed:1 sequence:completed:3 objections:completed:2 dispatch:completed:2")
			contains(t, p.boxed("prompt2"), "unfilled merge field", "stock phrase", "uses no fact", "answers none", "spam's wording")
			equal(t, strings.Count(p.boxed("prompt2"), "uses no fact"), 1)
			contains(t, p.boxed("prompt3"), "not on a later day")
			lacks(t, strings.Join(p.cases("negative"), ""), c.labels, "Mime-Version")

			p.write("crm.csv", "Email,Replied on\nBuyer@lead.example,2026-03-04\n")
			contains(t, p.run(0, "memory", "outcome", "crm.csv", "--key", "email", "--metric", "replied on").out(),
				"hook, replied on 100% (1 of 1, too few to tell)", "value_hypothesis, replied on", "objections, replied on")

			message, err := mail.ReadMessage(strings.NewReader(p.read("outbox/01.eml")))
			equal(t, err, nil)
			from, err := message.Header.AddressList("From")
			equal(t, err, nil)
			equal(t, from[0].Name+" <"+from[0].Address+">", c.sender)
			subject, _ := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
			contains(t, c.sequence, subject+"\n")
			equal(t, message.Header.Get("List-Unsubscribe"), "<mailto:sales@coldwatch.example>")
			body, _ := io.ReadAll(quotedprintable.NewReader(message.Body))
			contains(t, string(body), c.address, c.footer)

			rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(p.read("outbox/sequence.csv"), "\ufeff"))).ReadAll()
			equal(t, err, nil)
			equal(t, len(rows), 4)
			equal(t, rows[1][4]+" "+rows[3][1]+" "+rows[3][3]+" "+rows[3][6], "'"+subject+" 10 buyer@lead.example 03.eml")

			contains(t, p.cases("positive")[0], c.labels, subject)
			lacks(t, strings.Join(slices.Concat(p.cases("positive"), p.cases("negative")), ""), "buyer@lead.example", "met at a fair")
			p.run(0, "gate", "spam", "outbox/*.eml", "--set", "rules=both")
			p.run(1, "gate", "spam", "sequence.md")
			p.run(0, "gate", "specificity", "outbox/02.eml", "--set", "lead="+filepath.Join(repoRoot, "examples/sales", language, "lead.md"))
		})
	}
}

func TestSalesRefusesABadEnvelopeBeforeAnyStage(t *testing.T) {
	p, run := salesProject(t, "ja")
	contains(t, p.run(2, append(run, "--input", "email=buyer@lead.example")...).err(), "--input consent", "opt-in")
	for _, address := range []string{"buyer", "a@lead.example, b@lead.example", "a@lead.example\r\nBcc: b@lead.example"} {
		contains(t, p.run(2, append(run, "--input", "consent=yes", "--input", "email="+address)...).err(), "--input email", "not one email address")
	}
	p.write("two.csv", "company,news\nA,Opened a chilled warehouse\nB,Moved its freezers\n")
	for lead, want := range map[string]string{"@two.csv": "exactly one row", "two.csv": "--input lead=@two.csv"} {
		run[4] = "lead=" + lead
		contains(t, p.run(2, append(run, "--input", "consent=yes", "--input", "email=a@lead.example")...).err(), want)
	}
	equal(t, p.boxed("runs"), "")
}

func TestAListOfLeadsBecomesOneTableForAMailMerge(t *testing.T) {
	c := salesCases["en"]
	p, _ := salesProject(t, "en")
	p.write(filepath.Join(p.box, "sequence1"), c.sequence)
	const facts = "," + leadFacts
	p.write("leads.csv", "Email,News,Consent\nn/a"+facts+"ja@lead.example,川越で冷蔵倉庫を開設した\nａ＠lead.example"+facts+"A@Lead.example"+facts+"mailto:b@lead.example"+facts+"c@lead.example"+facts+"d@lead.example,2026-01-31\n")
	batch := []string{
		"batch", "sales", "leads.csv", "--out", "out.csv", "--goal", c.goal, "--key", "email", "--map", "lead=*", "--limit", "1",
		"--input", "sender=" + c.sender, "--input", "postal_address=" + c.address, "--gather", "outbox/sequence.csv=mail.csv",
	}
	contains(t, p.run(1, batch...).err(), `row 1 (line 2): its email: "n/a" is not`, "row 2 (line 3): its consent: Japan's", "is also that of row 3")
	p.run(1, batch...)
	lines, err := csv.NewReader(strings.NewReader(p.read("mail.csv"))).ReadAll()
	equal(t, err, nil)
	var got []string
	for _, line := range lines {
		got = append(got, line[0]+" "+line[3]+" "+line[5])
	}
	equal(t, strings.Join(got, ", "), "row day to, 3 0 a@lead.example, 3 4 a@lead.example, 3 10 a@lead.example, 5 0 b@lead.example, 5 4 b@lead.example, 5 10 b@lead.example")
	equal(t, lines[1][6], "'=Your Dayton warehouse")
	equal(t, strings.Count(p.run(1, append(batch, "--limit", "2")...).err(), "holds no fact"), 1)
}

func TestJapaneseMessagesWithoutConsentAreNotPacked(t *testing.T) {
	p, run := salesProject(t, "ja")
	p.write(filepath.Join(p.box, "sequence1"), salesCases["ja"].sequence)
	got := p.run(3, append(run, "--input", "language=en", "--input", "email=buyer@lead.example", "--json")...)
	contains(t, got.out(), `"reason": "blocked"`, "opt-in")
}
