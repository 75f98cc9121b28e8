package runner

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	startsRunner = regexp.MustCompile(`(?i)\b(go|cargo|npm|yarn|pnpm|make)[)}"]* (\S+ )?test\b|--test\b|\b(pytest|gotestsum|jest|vitest|mocha|nextest)\b`)
	interpreter  = regexp.MustCompile(`^((ba|da|z|k)?sh|source|\.|python[\d.]*|node|tsx|ruby|perl)$`)
	// wrapper matches what runs its arguments as a command.
	wrapper     = regexp.MustCompile(`^(env|exec|command|time|timeout|nice|npx|cross-env|uv|poetry|pipenv|run|c8|nyc|\w+=.*|-.*|\d+[smh]?)$`)
	mentionedAs = regexp.MustCompile(`[\w./-]*\w(\.(mk|sh|bash|py|[cm]?js)\b|/[\w.-]+)|\./[\w./-]+`)
	makeInclude = regexp.MustCompile(`(?m)^[-s]?include\s+(.+)$`)
)

var taskFiles = map[string][]string{
	"make":  {"GNUmakefile", "makefile", "Makefile"},
	"gmake": {"GNUmakefile", "makefile", "Makefile"},
	"just":  {"justfile", "Justfile", ".justfile"},
	"task":  {"Taskfile.yml", "Taskfile.yaml"},
}

// Calls is the set of files that a test command is made of.
type Calls struct {
	// read returns "" for a file that is not there.
	read  func(file string) string
	files map[string]bool
	// followed holds the package.json files whose scripts have been read.
	followed map[string]bool
}

// CallsOf finds the Makefiles and scripts that a command runs, whether or not
// they exist yet. A script that those run in turn counts only if it starts a
// test runner: otherwise it may well be the program under test.
func CallsOf(command string, read func(file string) string) Calls {
	calls := Calls{read: read, files: map[string]bool{}, followed: map[string]bool{}}
	calls.addLine(".", command)
	return calls
}

// Has reports whether the command runs the file.
func (c Calls) Has(file string) bool {
	return c.files[file]
}

// StartsRunner reports whether a file's content wraps a test runner, as opposed to being a test.
func StartsRunner(file, content string) bool {
	return !slices.Contains([]string{".py", ".js", ".cjs", ".mjs", ".ts"}, path.Ext(file)) && startsRunner.MatchString(content)
}

func (c Calls) addLine(dir, line string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		c.addCall(dir, strings.Fields(line))
		return
	}
	// A cd may end with its subshell, so every folder entered so far is tried.
	dirs := []string{dir}
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		var words []string
		for _, word := range call.Args {
			text := line[word.Pos().Offset():word.End().Offset()]
			words = append(words, strings.TrimPrefix(strings.Trim(text, `"'`), "$PWD/"))
		}
		if len(words) == 2 && words[0] == "cd" {
			dirs = append(dirs, path.Join(dirs[len(dirs)-1], words[1]), path.Join(dir, words[1]))
		}
		for _, dir := range dirs {
			c.addCall(dir, words)
		}
		return true
	})
}

func (c Calls) addCall(dir string, words []string) {
	for len(words) > 0 && wrapper.MatchString(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	program, args := path.Base(words[0]), words[1:]
	if strings.Contains(words[0], "/") {
		c.addFile(dir, words[0])
	}
	switch {
	case taskFiles[program] != nil:
		dir = path.Join(dir, path.Join(flagValues(args, "-C", "--directory")...))
		for _, name := range append(flagValues(args, "-f", "--file"), taskFiles[program]...) {
			c.addFile(dir, name)
		}
	case program == "npm", program == "yarn", program == "pnpm":
		c.addScripts(path.Join(dir, path.Join(flagValues(args, "--prefix", "--cwd", "-C")...)))
	case strings.HasSuffix(program, "sh") && slices.Contains(args, "-c"):
		c.addLine(dir, strings.Join(flagValues(args, "-c"), "\n"))
	default:
		for _, name := range flagValues(args, "-c", "--config", "--require", "--import", "--test-reporter") {
			c.addFile(dir, name)
		}
		script := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
		if interpreter.MatchString(program) && script >= 0 && !slices.Contains(args[:script], "-m") && !slices.Contains(args, "--test") {
			c.addFile(dir, args[script])
		}
	}
}

func (c Calls) addScripts(dir string) {
	manifest := path.Join(dir, "package.json")
	if c.followed[manifest] || !filepath.IsLocal(manifest) {
		return
	}
	c.followed[manifest] = true
	scripts := testScripts(c.read(manifest))
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		c.addLine(dir, scripts[name])
	}
}

func (c Calls) addFile(dir, name string) {
	file := path.Join(dir, name)
	if path.IsAbs(name) || !filepath.IsLocal(file) || c.files[file] {
		return
	}
	c.files[file] = true
	content := c.read(file)
	for _, include := range makeInclude.FindAllStringSubmatch(content, -1) {
		for name := range strings.FieldsSeq(include[1]) {
			c.addFile(dir, name)
		}
	}
	for _, name := range mentionedAs.FindAllString(content, -1) {
		for _, base := range []string{dir, path.Dir(file)} {
			if inner := path.Join(base, name); filepath.IsLocal(inner) && StartsRunner(inner, c.read(inner)) && isScript(inner, c.read(inner)) {
				c.addFile(".", inner)
			}
		}
	}
}

func isScript(file, content string) bool {
	return strings.HasPrefix(content, "#!") || slices.Contains([]string{".sh", ".bash", ".mk"}, path.Ext(file))
}

func flagValues(args []string, flags ...string) []string {
	var values []string
	for i, arg := range args {
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(flags, flag):
		case joined:
			values = append(values, value)
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}
