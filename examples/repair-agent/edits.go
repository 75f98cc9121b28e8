package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"strconv"
	"strings"
)

// change is what a diff shows of an edit. It has no line number or indentation,
// so a case still applies after the code has moved.
type change struct {
	file, before, after string
}

func newChange(file, before, after string) change {
	return change{file, strings.Join(strings.Fields(before), " "), strings.Join(strings.Fields(after), " ")}
}

// edit replaces one token of a source file.
type edit struct {
	change
	line, offset int
	from, to     string
}

func (e edit) String() string {
	return fmt.Sprintf("`%s` (%s:%d)", e.after, e.file, e.line)
}

func (e edit) writeTo(path string) error {
	source, err := os.ReadFile(e.file)
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s%s%s", source[:e.offset], e.to, source[e.offset+len(e.from):]), 0o644)
}

// swaps lists what may have been meant instead of a token, the nearest first.
var swaps = map[string][]string{
	"<": {"<=", ">"}, "<=": {"<", ">="}, ">": {">=", "<"}, ">=": {">", "<="},
	"==": {"!="}, "!=": {"=="}, "&&": {"||"}, "||": {"&&"}, "!": {""},
	"+": {"-"}, "-": {"+"}, "*": {"/"}, "/": {"*", "%"}, "%": {"/"},
	"+=": {"-=", "="}, "-=": {"+="}, "++": {"--"}, "--": {"++"},
	"true": {"false"}, "false": {"true"}, "min": {"max"}, "max": {"min"},
	"break": {"continue"}, "continue": {"break"},
}

// editsOf returns the edits to a node's own token, not to its children's.
func (f sourceFile) editsOf(node ast.Node) []edit {
	pos, from := ownToken(node)
	replacements := swaps[from]
	if number, err := strconv.ParseInt(from, 0, 64); err == nil {
		replacements = []string{strconv.FormatInt(number+1, 10), strconv.FormatInt(number-1, 10)}
	}
	var edits []edit
	for _, to := range replacements {
		at := f.positions.PositionFor(pos, false)
		left := f.text[at.Offset-at.Column+1 : at.Offset]
		right, _, _ := strings.Cut(f.text[at.Offset+len(from):], "\n")
		edits = append(edits, edit{newChange(f.path, left+from+right, left+to+right), at.Line, at.Offset, from, to})
	}
	return edits
}

func ownToken(node ast.Node) (token.Pos, string) {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		return node.OpPos, node.Op.String()
	case *ast.UnaryExpr:
		return node.OpPos, node.Op.String()
	case *ast.AssignStmt:
		return node.TokPos, node.Tok.String()
	case *ast.IncDecStmt:
		return node.TokPos, node.Tok.String()
	case *ast.BranchStmt:
		return node.TokPos, node.Tok.String()
	case *ast.BasicLit:
		return node.ValuePos, node.Value
	case *ast.Ident:
		return node.NamePos, node.Name
	default:
		return token.NoPos, ""
	}
}
