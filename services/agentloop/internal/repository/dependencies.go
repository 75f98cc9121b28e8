package repository

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

// A virtualenv is copied for the commands that name it by a relative path.
// Others use the user's own, so a large one is not worth the copy.
const largestVirtualenv = 500 << 20

var (
	// A setup line that installs these itself would trip over a copy.
	installsNode   = regexp.MustCompile(`\b(npm|pnpm|bun)\b[^;&|]*\s(ci|i|install)\b|\byarn(\s+install\b|\s+-|\s*($|[;&|]))`)
	installsPython = regexp.MustCompile(`venv|virtualenv|\b(uv|poetry|pdm|pipenv)\s+(sync|install)\b`)

	usesNode = regexp.MustCompile(`\b(npm|npx|pnpm|yarn|node)\s`)
	// What installing a Python project in place leaves among its sources.
	builtInPlace = regexp.MustCompile(`^_version\.py$|\.egg-info$|\.(cpython-[\w-]+|abi3)\.so$`)
)

func (s *survey) considerIgnored(name string) {
	switch base := path.Base(name); {
	case s.decided(name):
	case base == "node_modules" || strings.HasPrefix(base, ".pnp.") || name == ".yarn/cache" || name == ".yarn/unplugged" || name == ".yarn/install-state.gz":
		if !installsNode.MatchString(s.Given.GetSetup()) {
			s.share(name)
		}
	case s.has(name + "/pyvenv.cfg"):
		s.considerVirtualenv(name)
	case builtInPlace.MatchString(base), s.has(name+"/modules.txt") && base == "vendor":
		s.share(name)
	case base == "build": // A strict editable install is a tree of links in there.
		trees, _ := fs.Glob(s.files, name+"/__editable__.*")
		s.share(trees...)
	case name == ".env":
		s.hints = append(s.hints, `tasks do not see .env; if tests need it, put "environment: {share: [.env]}" in agentloop.yaml`)
	}
}

func (s *survey) share(names ...string) {
	s.environment.Share = append(s.environment.Share, names...)
}

func (s *survey) considerVirtualenv(name string) {
	if installsPython.MatchString(s.Given.GetSetup()) {
		return
	}
	var size int64
	_ = fs.WalkDir(s.files, name, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		if size > largestVirtualenv {
			return fs.SkipAll
		}
		return nil
	})
	if size <= largestVirtualenv {
		s.share(name)
	} else {
		s.hints = append(s.hints, fmt.Sprintf(`%s is too large to copy; if a command names it by a relative path, put "environment: {share: [%[1]s]}" in agentloop.yaml`, name))
	}
}

// installs returns the commands that fetch what the user has not installed.
func (s *survey) installs() (commands []string) {
	manifest := s.text("package.json")
	needsPackages := strings.Contains(strings.ToLower(manifest), `dependencies"`) || strings.Contains(manifest, `"workspaces"`) || s.has("pnpm-workspace.yaml")
	installed := !s.Elsewhere && slices.ContainsFunc([]string{"node_modules", ".pnp.cjs"}, s.has)
	if needsPackages && usesNode.MatchString(s.Commands) && !s.decided("node_modules") && !installed {
		commands = append(commands, s.nodeInstall())
	}
	// Go and cargo fetch for themselves, but only setup has the network then.
	if s.Given.GetOffline() {
		if s.has("go.sum") && !s.has("vendor/modules.txt") {
			commands = append(commands, "go mod download")
		}
		if s.has("Cargo.lock") {
			commands = append(commands, "cargo fetch --locked")
		}
	}
	return commands
}

func (s *survey) nodeInstall() string {
	switch manager := runner.PackageManager(s.files); {
	case manager == "pnpm" && s.has("pnpm-lock.yaml"):
		return "pnpm install --frozen-lockfile"
	case manager == "pnpm":
		return "pnpm install --no-lockfile"
	case manager == "yarn":
		return "yarn install"
	case s.has("package-lock.json"):
		return "npm ci --no-audit --no-fund"
	}
	return "npm install --no-package-lock --no-audit --no-fund"
}
