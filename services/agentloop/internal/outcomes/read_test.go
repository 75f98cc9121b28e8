package outcomes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func readText(t *testing.T, text string, counting ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "crm.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := Read(path, Options{Key: "email", Metric: "replied", Yes: counting})
	if err != nil {
		return strings.TrimPrefix(err.Error(), path)
	}
	var said []string
	for _, outcome := range file.Outcomes {
		said = append(said, fmt.Sprintf("%.1s=%v", outcome.Key, outcome.Yes))
	}
	return fmt.Sprint(said, " pending ", file.Pending, " keyless ", file.Keyless)
}

func TestAnswersAsExportsSpellThem(t *testing.T) {
	for _, pair := range [][2]string{
		{"yes", "no"},
		{"TRUE", "FALSE"},
		{"1", "0"},
		{"2.0", "0.0"},
		{`"$1,200"`, "$0"},
		{"はい", "いいえ"},
		{"○", "×"},
		{"１", "０"},
		{"Y ", " n"},
		{"2026-03-04T10:00:00Z", ""},
		{"3/4/26", "-"},
		{"2026年3月4日", ""},
		{"4 March 2026", ""},
		{`"Mar 4, 2026"`, "NULL"},
		{"yes", ""},
	} {
		if got := readText(t, fmt.Sprintf("Email,Replied\na@x.example,%s\nb@x.example,%s\n", pair[0], pair[1])); got != "[a=true b=false] pending 0 keyless 0" {
			t.Errorf("%q gave %s", pair, got)
		}
	}
}

func TestRowsThatSayLessOrSayItTwice(t *testing.T) {
	for text, want := range map[string]string{
		"email,replied\na@x.example,no\nb@x.example,\n,yes\nc@x.example,pending\nSales <A@X.example>,yes\na@x.example,no": "[a=true] pending 2 keyless 1",
		"email,replied\na@x.example,yes\nb@x.example,maybe":                                                               `: line 3: replied is "maybe", which is neither a yes nor a no; name each value that counts with --yes VALUE`,
		"mail,replied\na@x.example,yes":                                                                                   `: it has no column "email" for --key; use one of mail, replied`,
		"email,replied,Replied\na@x.example,yes,no":                                                                       `: two columns are named "replied"; rename one`,
	} {
		if got := readText(t, text); got != want {
			t.Errorf("%q gave %s", text, got)
		}
	}
	if got := readText(t, "email,replied\na@x.example,Meeting booked\nb@x.example,bounced\nc@x.example,yes", "meeting booked"); got != "[a=true b=false c=false] pending 0 keyless 0" {
		t.Errorf("with --yes: %s", got)
	}
}

func TestOnlyAFooterIsPassedOver(t *testing.T) {
	const table, refused = "name,email,replied\nAnn,a@x.example,1\n", "it has one cell"
	for rest, want := range map[string]string{
		"\n\n\"Leads report\"\n\"Copyright (c) Acme, Inc.\"\n": "[a=true] pending 0 keyless 0",
		"\nA note\nBob,b@x.example,0\n":                        ": line 4: " + refused,
		"\nBob;b@x.example;0\n":                                ": line 4: " + refused,
		"Bob\n":                                                ": line 3: " + refused,
	} {
		if got := readText(t, table+rest); !strings.HasPrefix(got, want) {
			t.Errorf("%q gave %s", rest, got)
		}
	}
}
