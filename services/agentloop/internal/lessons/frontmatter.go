package lessons

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// frontMatter returns the block that opens a file, and its keys as labelled
// lines. A reflection log opens with a rule too, but has no such block.
func frontMatter(raws []string) (block, told []line) {
	start := slices.IndexFunc(raws, func(raw string) bool { return strings.TrimSpace(raw) != "" })
	if start < 0 || strings.TrimSpace(raws[start]) != "---" {
		return nil, nil
	}
	length := slices.IndexFunc(raws[start+1:], func(raw string) bool { return strings.TrimRight(raw, " \t") == "---" })
	if length < 0 {
		return nil, nil
	}
	end := start + 1 + length
	inside := scanAll(raws[:end], start+1)
	first := trim(inside)
	if _, entries := reflections(inside); len(entries) > 0 || len(first) == 0 || first[0].label == "" || first[0].bullet ||
		first[0].level > 0 && inside[0].blank() || strings.HasPrefix(first[0].text, "*") {
		return nil, nil
	}
	for i, raw := range raws[:end+1] {
		// As code it is kept, but not searched for labels a second time.
		block = append(block, line{number: i + 1, raw: raw, text: strings.TrimSpace(raw), code: true, front: true})
	}
	root, err := yamlfile.Parse("", []byte(strings.Join(raws[start+1:end], "\n")), &yamlfile.Problems{})
	if err != nil || !root.IsMapping() {
		return block, inside
	}
	for _, pair := range root.Pairs() {
		for _, value := range pair.Value.Items() {
			if value.IsScalar() {
				told = append(told, labelled(pair.Key, strings.Join(strings.Fields(value.Spelling()), " ")))
			}
		}
	}
	return block, told
}

// isOneLesson tells a lesson with front matter from a list that has some.
func isOneLesson(told, body []line) bool {
	if len(told) == 0 {
		return false
	}
	if slices.ContainsFunc(told, func(l line) bool { return l.role >= triggerRole || fold(l.label) == "problemtype" }) {
		return true
	}
	top := outline(body)
	if len(top.children) == 1 && top.children[0].head.level == 1 {
		top = top.children[0]
	}
	if title := firstValue(told, titleRole); title != "" && top.head.level == 0 {
		top.heading = readHeading(strings.NewReplacer("-", " ", "_", " ").Replace(title))
	}
	if slices.ContainsFunc(top.children, func(child *section) bool { return child.marked }) {
		return false
	}
	if top.title == "" {
		return top.isLesson() || len(top.children) == 0 && len(trim(body)) > 0 && !trim(body)[0].bullet
	}
	return !top.isCollection() || top.isLesson()
}
