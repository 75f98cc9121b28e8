package gate_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"
)

const (
	leadEN = "Company: Larkfield Grocers\nIndustry: food retail\nStack: Snowflake\n\nLarkfield Grocers opened a chilled warehouse\nin Dayton. It is hiring 12 night pickers.\n"
	leadJA = "会社名：株式会社ひばり食品\n業種：食品小売\n\n9月に川越で冷蔵倉庫を開設した。夜勤の作業員を12名募集している。\n"
)

func TestSpecificity(t *testing.T) {
	const good = "You are opening chilled warehouses fast. Who watches them at night?"
	to := func(lead, message, want string) attempt {
		return attempt{files{"m.md": message}, options{"path": "m.md", "lead": lead, "offer": "Sensors for night shifts"}, want}
	}
	attempts := map[string]attempt{
		"a fact, inflected":       to(leadEN, good, passes),
		"a field's name":          to(leadEN, "Does Snowflake hold your temperature data?", passes),
		"only merged fields":      to(leadEN, "Hi Larkfield Grocers, food retail teams love us.", "m.md:1: the text uses no fact"),
		"names in prose":          to("Larkfield Grocers of Dayton opened a chilled warehouse.", "Larkfield Grocers is a Dayton name.", "uses no fact"),
		"the offer's own words":   to(leadEN, "We are hiring out sensors for the night.", "uses no fact"),
		"another lead's message":  to("Bellweather Labs is moving its freezers to Leeds.", good, "moving its freezers"),
		"a stock opener":          to(leadEN, "Hi,\n\nI HOPE this email\nfinds you well. "+good, "m.md:3:"),
		"links and addresses":     to(leadEN, good+" See [our notes](https://example.com) or <sales@example.com>, from $40 [1].", passes),
		"one generic of three":    to(leadEN, "# Plan\n## Day 0\nSubject: a\n\n"+good+"\n\n---\n\n**Day 4**\n**Subject:** b\n\nAny news?\n", "m.md:12: the text uses no fact"),
		"the same twice":          to(leadEN, "Subject: a\n\n"+good+"\nSubject: b\n\n"+good, "m.md:4: the message repeats"),
		"no text":                 to(leadEN, "Subject: chilled warehouse\n", "has no text"),
		"Japanese":                to(leadJA, "川越の新しい倉庫では、冷蔵の管理をどうされていますか。", passes),
		"Japanese, merged fields": to(leadJA, "株式会社ひばり食品のような食品小売の皆様に好評です。", "uses no fact"),
		"Japanese stock opener":   to(leadJA, "突然のご連絡失礼いたします。川越の冷蔵倉庫についてです。", "stock phrase"),
		"a word after a counter":  to("仙台工場に急速冷凍機を2台増設した", "急速冷凍機の増設で、見回りは増えましたか。", passes),
		"a date":                  to(leadEN+"Last contact: 2026-09-02\n", "We spoke on 2026-09-02.", "uses no fact"),
		"the seller's records":    to(leadEN+"Lead source: Spring Webinar\n", "You came by our Spring Webinar.", "uses no fact"),
		"too few":                 {files{"m.md": good}, options{"path": "m.md", "lead": leadEN, "min_messages": 2}, "1 of the 2 messages"},
		"two facts wanted":        {files{"m.md": good}, options{"path": "m.md", "lead": leadEN, "min_facts": 2}, "add one of"},
		"an allowed phrase":       {files{"m.md": "Just following up. " + good}, options{"path": "m.md", "lead": leadEN, "allow": "just following up"}, passes},
		"a lead of its own":       {files{"m.md": good, "lead.md": leadEN}, options{"path": "m.md", "lead": "lead.md"}, "lead.md does not exist"},
	}
	for _, field := range []string{"{{first_name}}", "{company}", "[Your Name]", "<Company>", "*|FNAME|*", "%FIRSTNAME%", "${name}", "Hi ,", "Dear undefined", "〇〇様", "【会社名】"} {
		attempts[field] = to(leadEN, good+"\n"+field+"\n", "is an unfilled merge field")
	}
	try(t, judgeAlone("specificity"), attempts)
}

func TestALeadReadsTheSameInEveryFormat(t *testing.T) {
	for name, lead := range map[string]string{
		"a.json":                 `{"company": "Larkfield Grocers", "signals": ["Opened a chilled warehouse"]}`,
		"a.yaml":                 "\ufeffCompany: Larkfield Grocers\r\nsignals:\r\n  - Opened a chilled warehouse\r\n",
		"a.csv":                  "Leads for May\n\nCompany;Signal\n;\nLarkfield Grocers;Opened a chilled warehouse\n",
		".agentloop/inputs/lead": "Company,Signal\nLarkfield Grocers,Opened a chilled warehouse\n",
		"a.md":                   "# Larkfield Grocers\n\n| **Signal** | Opened a chilled warehouse |\n",
	} {
		snapshot := newTree(files{name: lead})
		for message, want := range map[string]string{"A chilled warehouse is hard to run.": passes, "Hello, Larkfield Grocers.": "Opened a chilled warehouse"} {
			expect(t, judge(t, "specificity", options{"path": "m", "lead": name}, work{snapshot: snapshot, tree: snapshot.with(files{"m": message})}), want)
		}
	}
}

const (
	mailEN = "From: Coldwatch Sales <sales@coldwatch.example>\nTo: ops@larkfield.example\nSubject: Your Dayton Warehouse\n\n" +
		"Who watches the warehouse at night?\n\nColdwatch, 18 Example Street, Springfield, OH 45501\nTo unsubscribe, click here: https://coldwatch.example/stop\n"
	bodyJA = "川越の冷蔵倉庫についてです。\n\nコールドウォッチ営業部\n東京都千代田区見本町１－２－３\n配信停止はこちら: https://coldwatch.example/stop\n"
	mailJA = "From: コールドウォッチ営業部 <sales@coldwatch.example>\nSubject: 冷蔵倉庫の温度管理\n\n" + bodyJA
)

func TestSpam(t *testing.T) {
	edited := func(mail, before, after, want string) attempt {
		return attempt{files{"m.eml": strings.Replace(mail, before, after, 1)}, options{"path": "m.eml"}, want}
	}
	const link = "To unsubscribe, click here: https://coldwatch.example/stop"
	jis, _ := japanese.ISO2022JP.NewEncoder().String(bodyJA)
	encoded := "From: =?utf-8?b?" + base64.StdEncoding.EncodeToString([]byte("コールドウォッチ")) + "?= <s@coldwatch.example>\r\nSubject: =?utf-8?b?5YCJ5bqr?=\r\n" +
		"Content-Type: text/plain; charset=ISO-2022-JP\r\nContent-Transfer-Encoding: base64\r\n\r\n" + base64.StdEncoding.EncodeToString([]byte(jis))
	try(t, judgeAlone("spam"), map[string]attempt{
		"compliant":             edited("\ufeff"+strings.ReplaceAll(mailEN, "\n", "\r\n"), "", "", passes),
		"no sender":             edited(mailEN, "From: Coldwatch Sales <sales@coldwatch.example>\n", "", "who sends it"),
		"a nameless sender":     edited(mailEN, "Coldwatch Sales ", "", "m.eml:1: From has an address but no name"),
		"a borrowed address":    edited(mailEN, "Coldwatch Sales", `"ceo@larkfield.example"`, "sends from another"),
		"no address":            edited(mailEN, "18 Example Street, Springfield, OH 45501", "with 12 sites since 2019", "no postal address"),
		"a box":                 edited(mailEN, "18 Example Street", "P.O. Box 7", passes),
		"no opt-out":            edited(mailEN, link, "", "can opt out"),
		"no way to opt out":     edited(mailEN, link, "You may opt out.", "m.eml:8: the opt-out notice gives no way"),
		"by reply":              edited(mailEN, link, "Reply to opt out.", passes),
		"by reply to nobody":    edited(strings.Replace(mailEN, "sales@", "no-reply@", 1), link, "Reply to opt out.", "gives no way"),
		"a fake reply":          edited(mailEN, "Subject: ", "Subject: RE: ", "m.eml:3: the subject starts with"),
		"a real reply":          edited(mailEN, "Subject: ", "In-Reply-To: <1@x>\nSubject: Re: ", passes),
		"a pretence":            edited(mailEN, "Your Dayton Warehouse", "Action required: warehouse", "pose as a notice"),
		"an unrelated subject":  edited(mailEN, "Your Dayton Warehouse", "Lunch on Friday", "no key word"),
		"spammy":                edited(mailEN, "at night?", "at night? It is Risk Free.", `m.eml:5: "Risk Free"`),
		"shouting":              edited(mailEN, "night?", "night?!", "shouts"),
		"a short link":          edited(mailEN, "night?", "night? https://bit.ly/x", "hides where"),
		"HTML":                  edited(strings.Replace(mailEN, link, `<a href="https://coldwatch.example/stop">Unsubscribe</a>`, 1), "To:", "Content-Type: text/html\nTo:", passes),
		"no headers":            edited("Just some words\n", "", "", "headers are damaged"),
		"Japanese":              edited(mailJA, "", "", passes),
		"Japanese, encoded":     edited(encoded, "", "", passes),
		"Japanese, unsigned":    edited(mailJA, "\nコールドウォッチ営業部\n", "\n", "sender's name in the body"),
		"Japanese, no address":  edited(mailJA, "東京都千代田区見本町１－２－３", "", "no postal address"),
		"Japanese, spammy":      edited(mailJA, "についてです", "が今だけ完全無料です", "spam's wording"),
		"Japan wants a place":   {files{"m.txt": strings.Replace(mailEN, link, "Reply to opt out. Tel 03-0000-0000", 1)}, options{"path": "m.txt", "rules": "jp"}, "gives no way"},
		"another's address":     {files{"m.txt": mailEN}, options{"path": "m.txt", "postal_address": "2 Other Road"}, "add it in full"},
		"not marked commercial": {files{"m.eml": mailEN}, options{"path": "*.eml", "checks": "ad_notice"}, "marked as one"},
		"no file":               {nil, options{"path": "out/*.eml"}, "does not exist"},
	})
}
