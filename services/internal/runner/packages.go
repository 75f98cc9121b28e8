package runner

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// PackageManager returns "pnpm", "yarn" or "npm", whichever a project uses.
func PackageManager(files fs.FS) string {
	project := folder{files}
	switch {
	case project.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return "pnpm"
	case project.has("yarn.lock"):
		return "yarn"
	}
	return "npm"
}

var (
	builtEntry     = regexp.MustCompile(`"(\./)?(dist|build|lib|out)/`)
	buildsByItself = regexp.MustCompile(`\b(build|turbo|nx|lerna|tsc)\b`)
)

// nodeCommand returns the command that tests a package or a workspace of them, or "".
func nodeCommand(project folder) string {
	manager, scripts := PackageManager(project.files), scriptsOf(project.text("package.json"))
	var membersTested bool
	var built []string
	for _, dir := range members(project) {
		text := project.text(dir + "/package.json")
		membersTested = membersTested || hasTests(scriptsOf(text))
		var entries struct{ Main, Exports json.RawMessage }
		if json.Unmarshal([]byte(text), &entries) == nil && scriptsOf(text)["build"] != "" && builtEntry.Match(slices.Concat(entries.Main, entries.Exports)) {
			built = append(built, shellWord("./"+dir))
		}
	}
	command := manager + " test"
	if !hasTests(scripts) {
		command = map[string]string{"pnpm": "pnpm -r test", "npm": "npm test --workspaces --if-present"}[manager]
		if !membersTested || command == "" {
			return ""
		}
	}
	// Packages load each other's build output, which no snapshot holds, and
	// which the user's tree has only for the code as it was.
	switch {
	case len(built) == 0 || buildsByItself.MatchString(scripts["pretest"]+" "+scripts["test"]):
	case manager == "pnpm":
		return "pnpm --filter " + strings.Join(built, " --filter ") + " run build && " + command
	case manager == "npm":
		return "npm run build -w " + strings.Join(built, " -w ") + " && " + command
	}
	return command
}

func hasTests(scripts map[string]string) bool {
	return scripts["test"] != "" && !strings.Contains(scripts["test"], "no test specified")
}

// members returns the folders of a workspace's packages.
func members(project folder) (dirs []string) {
	var listed struct{ Packages, Workspaces []string }
	// A file that is missing or damaged lists none.
	_ = json.Unmarshal([]byte(project.text("package.json")), &listed)
	_ = yaml.Unmarshal([]byte(project.text("pnpm-workspace.yaml")), &listed)
	for _, glob := range slices.Concat(listed.Packages, listed.Workspaces) {
		if excluded, ok := strings.CutPrefix(glob, "!"); ok {
			dirs = slices.DeleteFunc(dirs, func(dir string) bool { return doublestar.MatchUnvalidated(path.Clean(excluded), dir) })
			continue
		}
		found, _ := doublestar.Glob(project.files, path.Join(glob, "package.json"), doublestar.WithNoFollow())
		for _, manifest := range found {
			if dir := path.Dir(manifest); dir != "." && !strings.Contains(dir, "node_modules") {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
