package e2e

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var extendSurface = flag.Bool("extend-surface", false, "add what is new to testdata/surface.txt")

// The protobuf API is left to `buf breaking`.
func TestNothingThatProgramsRelyOnHasGone(t *testing.T) {
	p := newProject(t, nil)
	file := filepath.Join(repoRoot, "test/e2e/testdata/surface.txt")
	promised := strings.FieldsFunc(p.read(file), func(r rune) bool { return r == '\n' })
	now := slices.Concat(goSurface(t), p.commandSurface(nil), routeSurface(p))
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
	all := slices.Concat(promised, now)
	slices.Sort(all)
	if all = slices.Compact(all); *extendSurface {
		p.write(file, strings.Join(all, "\n")+"\n")
	} else if len(all) > len(promised) {
		t.Errorf("%d things are new; if they are to be kept for ever, run `make baseline`", len(all)-len(promised))
	}
}

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z-]+)  +\S`)
	listedFlag    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)`)
	listedRoute   = regexp.MustCompile(`selector: (\S+)\s+(\w+): (\S+)`)
)

func (p *project) commandSurface(command []string) []string {
	help, name := p.run(0, append(command, "--help")...).out(), strings.Join(append([]string{"agentloop"}, command...), " ")
	_, help, _ = strings.Cut(help, "Usage:\n")
	help, _, _ = strings.Cut(help, "Global Flags:")
	commands, flags, _ := strings.Cut(help, "Flags:")
	lines := []string{name}
	for _, found := range listedFlag.FindAllStringSubmatch(flags, -1) {
		if found[2] != "--help" {
			lines = append(lines, strings.TrimSpace(name+" "+found[2]+" "+found[1]))
		}
	}
	for _, found := range listedCommand.FindAllStringSubmatch(commands, -1) {
		if found[1] != "help" && found[1] != "agentloop" {
			lines = append(lines, p.commandSurface(append(slices.Clip(command), found[1]))...)
		}
	}
	return lines
}

func routeSurface(p *project) (lines []string) {
	for _, found := range listedRoute.FindAllStringSubmatch(p.read(filepath.Join(repoRoot, "proto/http/routes.yaml")), -1) {
		lines = append(lines, "http "+found[2]+" "+found[3]+" "+found[1])
	}
	return lines
}

// goSurface has a line for each exported name under pkg. A struct may gain a field, but an interface no method.
func goSurface(t *testing.T) (lines []string) {
	t.Helper()
	root := filepath.Join(repoRoot, "pkg")
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "internal" || entry.Name() == "api":
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err == nil && ast.FileExports(file) {
			for _, line := range declarations(file) {
				lines = append(lines, "go pkg"+filepath.Dir(strings.TrimPrefix(path, root))+" "+line)
			}
		}
		return err
	})
	equal(t, err, nil)
	return lines
}

func declarations(file *ast.File) (lines []string) {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if receiver := typesOf(node.Recv); receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				lines = append(lines, "func ("+receiver+") "+node.Name.Name+"("+typesOf(node.Type.Params)+") ("+typesOf(node.Type.Results)+")")
			}
			node.Body = nil
		case *ast.ValueSpec:
			for _, name := range node.Names {
				lines = append(lines, "value "+name.Name)
			}
		case *ast.TypeSpec:
			fields, isStruct := node.Type.(*ast.StructType)
			if !isStruct {
				lines = append(lines, "type "+node.Name.Name+" "+types.ExprString(node.Type))
				continue
			}
			lines = append(lines, "type "+node.Name.Name+" struct")
			for _, field := range fields.Fields.List {
				for _, name := range field.Names {
					lines = append(lines, "field "+node.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
				}
			}
		}
	}
	return lines
}

// typesOf leaves out the names of parameters, which no caller sees.
func typesOf(list *ast.FieldList) string {
	var all []string
	for i := 0; list != nil && i < len(list.List); i++ {
		all = append(all, slices.Repeat([]string{types.ExprString(list.List[i].Type)}, max(1, len(list.List[i].Names)))...)
	}
	return strings.Join(all, ", ")
}
