// Package toolcache gives confined toolchains caches of their own.
//
// Go, cargo, npm and pip write to folders in the user's home, which a task may
// only read: whoever writes there decides what the user's next build runs. So
// they are pointed at another folder, which borrows from the user's what is
// there already. Tasks write in that folder too, so nothing in it is trusted.
package toolcache

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// downloads are kept in the cache folder, but no test would fetch them again.
var downloads = []string{"ms-playwright", "Cypress", "huggingface", "torch", "node/corepack"}

// Prepare readies the caches in dir for the code in workspace, and returns the
// variables that point tools at them.
func Prepare(dir, workspace string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	code, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	defer code.Close()

	for _, name := range downloads {
		borrow(root, "xdg/"+name, filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), inHome(".cache")), name))
	}
	locks := lockFiles(code)
	borrowModules(root, locks["go.sum"])
	borrowCrates(root, locks["Cargo.lock"])

	folders := [][2]string{
		{"XDG_CACHE_HOME", "xdg"},
		{"XDG_STATE_HOME", "state"},
		{"GOCACHE", goBuild},
		{"GOPATH", "go"},
		{"GOMODCACHE", goModules},
		{"CARGO_HOME", cargoHome},
		{"npm_config_cache", "npm"},
		{"NPM_CONFIG_CACHE", "npm"},
		{"PIP_CACHE_DIR", "pip"},
		{"UV_CACHE_DIR", "uv"},
		// nyc before version 15 starts no test without it.
		{"SPAWN_WRAP_SHIM_ROOT", "spawn-wrap"},
	}
	// With a new cache npm would look for a newer npm, and end its output with the news.
	env := append(goCacheProgram(dir), "npm_config_update_notifier=false")
	// npm warns of settings that it does not know.
	if locks["pnpm-lock.yaml"]+locks["pnpm-workspace.yaml"] != "" {
		folders = append(folders, [2]string{"npm_config_store_dir", "pnpm"}, [2]string{"pnpm_config_store_dir", "pnpm"})
		// Or pnpm would install afresh over a shared node_modules, which names the user's store.
		env = append(env, "pnpm_config_verify_deps_before_run=false")
	}
	for _, folder := range folders {
		env = append(env, folder[0]+"="+filepath.Join(dir, folder[1]))
	}
	return env, nil
}

// borrow links name to one of the user's files, if they have it. A failure
// costs only a download.
func borrow(root *os.Root, name, original string) {
	if _, err := os.Stat(original); err != nil || !filepath.IsAbs(original) {
		if target, _ := root.Readlink(name); target == original {
			_ = root.Remove(name) // The user has cleaned their cache.
		}
		return
	}
	if _, err := root.Lstat(name); err != nil && root.MkdirAll(filepath.Dir(name), 0o755) == nil {
		_ = root.Symlink(original, name)
	}
}

var lockNames = []string{"go.sum", "Cargo.lock", "pnpm-lock.yaml", "pnpm-workspace.yaml"}

// lockFiles joins, by name, the text of the lock files in the top three levels.
func lockFiles(code *os.Root) map[string]string {
	const largest = 16 << 20
	texts := map[string]string{}
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		// Listing through the root would stat every file.
		entries, _ := os.ReadDir(filepath.Join(code.Name(), dir))
		for _, entry := range entries {
			switch name := entry.Name(); {
			case entry.IsDir() && depth > 0 && name[0] != '.' && name != "node_modules":
				visit(filepath.Join(dir, name), depth-1)
			case entry.Type().IsRegular() && slices.Contains(lockNames, name):
				if info, err := entry.Info(); err == nil && info.Size() <= largest {
					text, _ := code.ReadFile(filepath.Join(dir, name))
					texts[name] += string(text) + "\n"
				}
			}
		}
	}
	visit(".", 2)
	return texts
}

func inHome(name string) string {
	return filepath.Join(os.Getenv("HOME"), name)
}
