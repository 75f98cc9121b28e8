package toolcache

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const cargoHome = "cargo"

var lockedCrate = regexp.MustCompile(`(?m)^name = "([\w-]+)"\r?\nversion = "([\w.+-]+)"\r?\nsource = "(?:registry|sparse)\+`)

// borrowCrates lends cargo's settings, and the crates that Cargo.lock names.
func borrowCrates(root *os.Root, cargoLock string) {
	users := cmp.Or(os.Getenv("CARGO_HOME"), inHome(".cargo"))
	lend := func(name string) { borrow(root, filepath.Join(cargoHome, name), filepath.Join(users, name)) }
	lend("config.toml")
	lend("config")
	lend("credentials.toml") // Hidden, unless the user has made it readable.

	// Cargo rewrites its index in place, so that is copied.
	duplicate := func(name string) {
		own := filepath.Join(cargoHome, name)
		if _, err := root.Lstat(own); err == nil {
			return
		}
		if text, err := os.ReadFile(filepath.Join(users, name)); err == nil && root.MkdirAll(filepath.Dir(own), 0o755) == nil {
			_ = root.WriteFile(own, text, 0o644)
		}
	}
	crates := lockedCrate.FindAllStringSubmatch(cargoLock, -1)
	registries, _ := os.ReadDir(filepath.Join(users, "registry", "cache"))
	for _, registry := range registries {
		index := filepath.Join("registry", "index", registry.Name())
		for _, crate := range crates {
			lend(filepath.Join("registry", "cache", registry.Name(), crate[1]+"-"+crate[2]+".crate"))
			duplicate(filepath.Join(index, "config.json"))
			duplicate(filepath.Join(index, ".cache", indexPath(strings.ToLower(crate[1]))))
		}
	}
}

// indexPath is where a registry's index describes a crate.
func indexPath(name string) string {
	switch len(name) {
	case 1:
		return "1/" + name
	case 2:
		return "2/" + name
	case 3:
		return "3/" + name[:1] + "/" + name
	}
	return name[:2] + "/" + name[2:4] + "/" + name
}
