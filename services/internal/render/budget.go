package render

import (
	"fmt"
	"regexp"
	"strings"
	"text/template"
	syntax "text/template/parse"
)

// A template is a program, and a gateway runs each that it is sent. These bound one run.
const (
	maxRendered = 64 << 20
	maxSteps    = 1_000_000
)

var (
	errTooLong  = fmt.Errorf("the template renders to more than %d MiB; make it print less", maxRendered>>20)
	errTooBusy  = fmt.Errorf("the template takes more than %d steps; make it loop less", maxSteps)
	makesText   = regexp.MustCompile(`\b(?:print|printf|println|html|js|urlquery)\b`)
	widePadding = regexp.MustCompile(`%[^a-zA-Z%]*(?:\d{4}|\*)`)
)

// output counts each write as a step.
type output struct {
	strings.Builder
	steps, made int
}

func (o *output) Write(p []byte) (int, error) {
	if o.steps++; o.steps > maxSteps {
		return 0, errTooBusy
	} else if o.Len()+len(p) > maxRendered {
		return 0, errTooLong
	}
	return o.Builder.Write(p)
}

// markSteps puts empty writes between the nodes of a list, so that a silent loop is counted too.
func markSteps(list *syntax.ListNode) {
	if list == nil {
		return
	}
	step := &syntax.TextNode{NodeType: syntax.NodeText}
	marked := []syntax.Node{step}
	for _, node := range list.Nodes {
		var branch syntax.BranchNode
		switch node := node.(type) {
		case *syntax.IfNode:
			branch = node.BranchNode
		case *syntax.RangeNode:
			branch = node.BranchNode
		case *syntax.WithNode:
			branch = node.BranchNode
		}
		markSteps(branch.List)
		markSteps(branch.ElseList)
		marked = append(marked, node, step)
	}
	list.Nodes = marked
}

// functions stand in for the built-in ones that make text, which a variable could hold and double without end.
func (o *output) functions() template.FuncMap {
	counted := func(build func(...any) string) func(...any) (string, error) {
		return func(args ...any) (string, error) {
			return o.afford(len(args), 0, args, func() string { return build(args...) })
		}
	}
	return template.FuncMap{
		"print": counted(fmt.Sprint), "println": counted(fmt.Sprintln),
		"html": counted(template.HTMLEscaper), "js": counted(template.JSEscaper), "urlquery": counted(template.URLQueryEscaper),
		"printf": func(format string, args ...any) (string, error) {
			// The most to which fmt pads.
			padding := 1000
			if widePadding.MatchString(format) {
				padding = 10_000_000
			}
			return o.afford(len(args)+strings.Count(format, "%"), padding, args, func() string { return fmt.Sprintf(format, args...) })
		},
	}
}

// afford makes a text of so many pieces, if the longest argument would fit in each.
func (o *output) afford(pieces, padding int, args []any, build func() string) (string, error) {
	for _, arg := range args {
		if o.made+pieces*(padding+len(fmt.Sprint(arg))) > maxRendered {
			return "", errTooLong
		}
	}
	text := build()
	if o.made += len(text); o.made > maxRendered {
		return "", errTooLong
	}
	return text, nil
}
