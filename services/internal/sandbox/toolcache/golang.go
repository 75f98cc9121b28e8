package toolcache

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"
)

const (
	goBuild   = "go-build"
	goModules = "go/pkg/mod"
)

// goSetting reads the user's value as `go env` would, without its process.
func goSetting(name string) string {
	config, _ := os.UserConfigDir()
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))
	_, rest, _ := strings.Cut("\n"+string(saved), "\n"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return cmp.Or(os.Getenv(name), value)
}

// goCacheProgram has Go read the user's build cache behind the task's own.
// Without it, every project would compile the standard library twice.
func goCacheProgram(dir string) []string {
	binary, err := os.Executable()
	if err == nil {
		_, err = os.Stat(binary)
	}
	usual, _ := os.UserCacheDir()
	own, users := filepath.Join(dir, goBuild), cmp.Or(goSetting("GOCACHE"), filepath.Join(usual, "go-build"))
	if err != nil || strings.Contains(binary+own+users, `"`) {
		return nil
	}
	return []string{fmt.Sprintf(`GOCACHEPROG="%s" %s "%s" "%s"`, binary, goCacheRole, own, users)}
}

// borrowModules lends the archives that go.sum names, so that they need neither
// the network nor a login. Go unpacks them, and checks them against go.sum.
func borrowModules(root *os.Root, goSum string) {
	firstPath, _, _ := strings.Cut(cmp.Or(goSetting("GOPATH"), inHome("go")), string(filepath.ListSeparator))
	users := cmp.Or(goSetting("GOMODCACHE"), filepath.Join(firstPath, "pkg", "mod"))
	lend := func(name string) {
		name = filepath.Join("cache", "download", name)
		borrow(root, filepath.Join(goModules, name), filepath.Join(users, name))
	}
	for line := range strings.Lines(goSum) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			continue
		}
		version, onlyGoMod := strings.CutSuffix(fields[1], "/go.mod")
		path, pathErr := module.EscapePath(fields[0])
		version, versionErr := module.EscapeVersion(version)
		switch stem := path + "/@v/" + version; {
		case pathErr != nil || versionErr != nil:
		case onlyGoMod:
			lend(stem + ".mod")
		default:
			lend(stem + ".zip")
			lend(stem + ".info")
		}
	}
	const toolchains = "golang.org/toolchain/@v"
	archives, _ := filepath.Glob(filepath.Join(users, "cache", "download", toolchains, "*.zip"))
	for _, archive := range archives {
		lend(filepath.Join(toolchains, filepath.Base(archive)))
	}
}
