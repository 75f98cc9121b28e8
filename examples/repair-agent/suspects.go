package main

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// suspects is the code that a failing test depends on.
type suspects struct {
	test      goTest
	functions []string // Empty if the test crashed before writing its coverage.
	edits     []edit   // File by file, from top to bottom.
}

type sourceFile struct {
	path, text string
	syntax     *ast.File
	positions  *token.FileSet
	blocks     []block
}

// findSuspects narrows the search to the statements that the example's test
// runs, and the constants and variables that those name.
func findSuspects(ctx context.Context, reported example) (suspects, error) {
	packages, err := listPackages(ctx)
	if err != nil {
		return suspects{}, err
	}
	test, err := findTest(packages, reported)
	if err != nil {
		return suspects{}, err
	}
	blocks, err := test.coverage(ctx)
	if err != nil {
		return suspects{}, err
	}
	files, err := parseFiles(packages, blocks)
	if err != nil {
		return suspects{}, err
	}

	found := suspects{test: test}
	reached := map[ast.Node]bool{}
	for _, file := range files {
		found.functions = append(found.functions, file.markExecuted(reached)...)
	}
	markNamedValues(files, reached)
	for _, file := range files {
		var edits []edit
		for node := range ast.Preorder(file.syntax) {
			if reached[node] || len(found.functions) == 0 {
				edits = append(edits, file.editsOf(node)...)
			}
		}
		slices.SortStableFunc(edits, func(a, b edit) int { return a.offset - b.offset })
		found.edits = append(found.edits, edits...)
	}
	return found, nil
}

func parseFiles(packages []goPackage, blocks map[string][]block) ([]sourceFile, error) {
	var files []sourceFile
	positions := token.NewFileSet()
	for _, pkg := range packages {
		for _, name := range pkg.GoFiles {
			file := filepath.ToSlash(filepath.Join(pkg.Dir, name))
			text, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			syntax, err := parser.ParseFile(positions, file, text, parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			files = append(files, sourceFile{file, string(text), syntax, positions, blocks[path.Join(pkg.ImportPath, name)]})
		}
	}
	return files, nil
}

// markExecuted returns the functions that ran. It marks all of each but its
// skipped blocks, since a switch's conditions belong to no block.
func (f sourceFile) markExecuted(reached map[ast.Node]bool) []string {
	var names []string
	for _, declaration := range f.syntax.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Body == nil || len(function.Body.List) == 0 || !f.inBlock(function.Body.List[0], true) {
			continue
		}
		names = append(names, function.Name.Name)
		for node := range ast.Preorder(function.Body) {
			if !f.inBlock(node, false) {
				reached[node] = true
			}
		}
	}
	return names
}

func (f sourceFile) inBlock(node ast.Node, ran bool) bool {
	at := f.positions.Position(node.Pos())
	return slices.ContainsFunc(f.blocks, func(b block) bool { return b.ran == ran && b.holds(at) })
}

// markNamedValues follows names from the reached code to top-level constants and
// variables, which coverage does not record.
func markNamedValues(files []sourceFile, reached map[ast.Node]bool) {
	values := map[string][]ast.Node{}
	for _, file := range files {
		ast.Inspect(file.syntax, func(node ast.Node) bool {
			if value, ok := node.(*ast.ValueSpec); ok {
				for _, name := range value.Names {
					values[name.Name] = append(values[name.Name], value)
				}
			}
			_, isFunction := node.(*ast.FuncDecl)
			return !isFunction
		})
	}
	for pending := slices.Collect(maps.Keys(reached)); len(pending) > 0; pending = pending[1:] {
		if name, ok := pending[0].(*ast.Ident); ok {
			for _, value := range values[name.Name] {
				for node := range ast.Preorder(value) {
					reached[node], pending = true, append(pending, node)
				}
			}
			delete(values, name.Name)
		}
	}
}
