package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeInPage = regexp.MustCompile("(?ms)^````.*?^````|^```.*?^```")
	codeInLine = regexp.MustCompile("`[^`\n]*`")
	linkInPage = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.+)`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkInTheManualLeadsSomewhereAndEveryPageHasOne(t *testing.T) {
	prose := func(path string) string {
		text, _ := os.ReadFile(path)
		return codeInPage.ReplaceAllString(string(text), "")
	}
	top, _ := filepath.Glob(filepath.Join(repoRoot, "*.md"))
	pages, _ := filepath.Glob(filepath.Join(repoRoot, "docs", "*.md"))
	pages = append(pages, filepath.Join(repoRoot, "docs/reference/cli.md"))
	linked := map[string]bool{}
	for _, page := range slices.Concat(top, pages) {
		for _, link := range linkInPage.FindAllStringSubmatch(codeInLine.ReplaceAllString(prose(page), "code"), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
				linked[target] = true
			}
			named := slices.ContainsFunc(heading.FindAllStringSubmatch(prose(target), -1), func(found []string) bool {
				return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor
			})
			if _, err := os.Stat(target); err != nil || anchor != "" && !named {
				t.Errorf("%s links to %s, which is not there", filepath.Base(page), link[1])
			}
		}
	}
	if unlinked := slices.DeleteFunc(slices.Clone(pages), func(page string) bool { return linked[page] }); len(pages) == 0 || len(unlinked) > 0 {
		t.Errorf("of %d pages, nothing links to %v", len(pages), unlinked)
	}
}
