package main

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/format"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"
)

var testTemplate = template.Must(template.New("test").Parse(`package {{.Package}}

import ({{range .Imports}}
	"{{.}}"{{end}}
)

func {{.Name}}(t *testing.T) {
	got{{if .ReturnsError}}, err{{end}} := {{.Call}}
	{{- if .ReturnsError}}
	if err != nil {
		t.Fatal(err)
	}
	{{- end}}
	if {{.Differs}} {
		t.Errorf("%s = %#v, want %s", {{printf "%q" .Call}}, got, {{printf "%q" .Want}})
	}
}
`))

// reproduce turns the example into a test. The compiler decides which package
// it belongs to, and whether the call also returns an error.
func reproduce(ctx context.Context, _ task, reported example) (string, error) {
	packages, err := listPackages(ctx)
	if err != nil {
		return "", err
	}
	for _, pkg := range packages {
		for _, returnsError := range []bool{false, true} {
			file := filepath.Join(pkg.Dir, reported.testFile())
			if err := writeTest(file, pkg, reported, returnsError); err != nil {
				return "", err
			}
			run, err := goTest{reported.testName(), pkg.ImportPath}.run(ctx)
			if err != nil {
				return "", err
			}
			if run.built && !run.passed {
				return fmt.Sprintf("Turned the report's example into %s, which fails.", file), nil
			}
			fmt.Print(run.output)
			if err := os.Remove(file); err != nil {
				return "", err
			}
			if run.passed {
				return "", blockedError(fmt.Sprintf("`%s` already returns %s", reported.call, reported.want))
			}
		}
	}
	return "", blockedError(fmt.Sprintf("comparing `%s` with `%s` compiles in no package of this module", reported.call, reported.want))
}

func writeTest(file string, pkg goPackage, reported example, returnsError bool) error {
	// The test lies inside the package, where its name is no qualifier.
	qualifier := regexp.MustCompile(`(^|[\s(\[\]{,&*])` + pkg.Name + `\.(\p{Lu})`)
	call, want := qualifier.ReplaceAllString(reported.call, "$1$2"), qualifier.ReplaceAllString(reported.want, "$1$2")

	imports, differs := []string{"testing"}, "got != "+want
	if strings.HasSuffix(want, "}") { // Slices, maps and pointers cannot be compared with !=.
		imports, differs = append(imports, "reflect"), "!reflect.DeepEqual(got, "+want+")"
	}
	for _, imported := range pkg.Imports {
		if selectsFrom(call, path.Base(imported)) || selectsFrom(want, path.Base(imported)) {
			imports = append(imports, imported)
		}
	}

	var source bytes.Buffer
	err := testTemplate.Execute(&source, map[string]any{
		"Package": pkg.Name, "Imports": imports, "Name": reported.testName(),
		"Call": call, "Want": want, "Differs": differs, "ReturnsError": returnsError,
	})
	if err != nil {
		return err
	}
	formatted, err := format.Source(source.Bytes())
	if err != nil {
		return err
	}
	return os.WriteFile(file, formatted, 0o644)
}

// selectsFrom reports whether an expression has a part like name.Something.
func selectsFrom(source, name string) bool {
	for node := range ast.Preorder(parseExpr(source)) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if left, ok := selector.X.(*ast.Ident); ok && left.Name == name {
				return true
			}
		}
	}
	return false
}
