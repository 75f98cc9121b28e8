package tenancy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestAddChangesNothingElse(t *testing.T) {
	entry := Entry("a", Grant{Name: "ci", Roles: []Role{Submitter}}, Hash("new"))
	spell := strings.NewReplacer("@", entry.Value, "OLD", "{name: old, role: worker, token_file: /only/on/the/server}")
	// What lies between « and » is what is added.
	for _, marked := range []string{
		"# ours\n«namespaces:\n  a:\n    tokens:\n      - @\n»",
		"namespaces: # teams\n«    a:\n      tokens:\n        - @\n»    # the other\n    b: {}\n",
		"namespaces:\n  a:\n«    tokens:\n      - @\n»    allow: {commands: true}\n",
		"namespaces:\n  a:\n    tokens: # who\n«    - @\n»    - OLD # stays\n  b:\n",
		"namespaces:\n  a:\n    tokens:\n«      - @\n»      # none yet\n",
		"namespaces:\n  a:\n    tokens: [«@, »OLD]\n",
		"namespaces:\n  a: {«tokens: [@]»}\n",
		`{"namespaces": {«a: {tokens: [@]}, »"b": {}}}`,
	} {
		for _, saved := range [][2]string{{"", "\n"}, {"\ufeff", "\r\n"}} {
			save := func(text string) string { return saved[0] + strings.ReplaceAll(spell.Replace(text), "\n", saved[1]) }
			start, rest, _ := strings.Cut(marked, "«")
			addition, end, _ := strings.Cut(rest, "»")
			path := write(t, filepath.Join(t.TempDir(), "config.yaml"), save(start+end))
			err := Add(path, entry)
			if got, _ := os.ReadFile(path); err != nil || string(got) != save(start+addition+end) {
				t.Errorf("%q: got %q and %v", marked, got, err)
			}
		}
	}
}

func TestAddLeavesAFileThatItCannotChangeSafely(t *testing.T) {
	for _, content := range []string{
		"namespaces: {a: {alow: {}}}",
		"agents: {default: {cli: claude}}",
		// The token would get a role in b too.
		"namespaces:\n  a: &same\n    tokens: []\n  b: *same\n",
	} {
		path := write(t, filepath.Join(t.TempDir(), "config.yaml"), content)
		err := Add(path, Entry("a", Grant{Name: "ci", Roles: []Role{Admin}}, Hash("new")))
		if got, _ := os.ReadFile(path); err == nil || string(got) != content {
			t.Errorf("%q: got %q and %v", content, got, err)
		}
	}
}

func TestAddsAtOnceAllLandAndNamesStayText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	names := []string{"null", "007", "a, role: admin", `"}] # x`, "法務", "*x", `a\nb`}
	var adding sync.WaitGroup
	for i, name := range names {
		adding.Go(func() {
			if err := Add(path, Entry(fmt.Sprint("00", i%2), Grant{Name: name, Roles: []Role{Viewer}, Groups: []string{name}}, Hash(name))); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	directory := load(t, path)
	for i, name := range names {
		if got := grantsOf(directory, name)[fmt.Sprint("00", i%2)]; got.Name != name || got.Roles[0] != Viewer || !slices.Equal(got.Groups, []string{name}) {
			t.Errorf("%q came back as %v", name, got)
		}
	}
}
