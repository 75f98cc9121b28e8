package doctor

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func programOf(command *eventsv1.CommandAgent) string {
	if argv := command.GetArgv(); len(argv) > 0 {
		return argv[0]
	}
	return firstWord(command.GetShell())
}

var builtins = strings.Fields(`. : [ cd command echo eval exec exit export false printf read set source test trap true ulimit umask unset`)

// firstWord returns the program that a shell line starts with, or "" if only running it would tell.
func firstWord(line string) (program string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) == 0 {
		return ""
	}
	command := file.Stmts[0].Cmd
	for pair, ok := command.(*syntax.BinaryCmd); ok; pair, ok = command.(*syntax.BinaryCmd) {
		command = pair.X.Cmd
	}
	call, ok := command.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || slices.ContainsFunc(call.Assigns, func(a *syntax.Assign) bool { return a.Name.Value == "PATH" }) {
		return ""
	}
	if program = call.Args[0].Lit(); slices.Contains(builtins, program) || strings.ContainsAny(program, `~*?\`) {
		return ""
	}
	return program
}

// missingProgram describes a program that would not start, and is otherwise empty.
func missingProgram(dir, program string) string {
	path, lack := program, "is not on PATH"
	if strings.Contains(program, "/") {
		if lack = "is missing or not executable"; !filepath.IsAbs(program) {
			path = filepath.Join(dir, program)
		}
	}
	if _, err := exec.LookPath(path); err == nil || program == "" {
		return ""
	}
	return program + ", which " + lack
}
