package workspace

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

var (
	lockFileNames = strings.Fields(`
		go.mod go.sum go.work go.work.sum
		package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml
		bun.lock bun.lockb deno.json deno.lock .npmrc .yarnrc.yml .nvmrc
		pyproject.toml poetry.lock uv.lock pdm.lock pylock.toml Pipfile Pipfile.lock
		setup.py setup.cfg environment.yml .python-version
		Cargo.toml Cargo.lock rust-toolchain.toml Gemfile Gemfile.lock
		pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts gradle.lockfile libs.versions.toml
		composer.json composer.lock mix.exs mix.lock Package.swift Package.resolved
		pubspec.yaml pubspec.lock packages.lock.json .tool-versions`)
	shellWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s;&|()<>"'=]+`)
)

func isLockFile(name string) bool {
	switch path.Ext(name) {
	case ".txt", ".in":
		return strings.Contains(name, "requirements") || strings.HasPrefix(path.Base(name), "constraints")
	case ".gemspec", ".csproj":
		return true
	}
	return slices.Contains(lockFileNames, path.Base(name))
}

// setupKey names what a setup line depends on. It is empty for no setup.
func (l layout) setupKey(environment *eventsv1.Environment) string {
	if environment.GetSetup() == "" {
		return ""
	}
	named := map[string]bool{}
	for _, word := range shellWord.FindAllString(environment.GetSetup(), -1) {
		named[path.Clean(strings.Trim(word, `"'`))] = true
	}
	if named["make"] {
		named["Makefile"], named["makefile"], named["GNUmakefile"] = true, true, true
	}
	var files []string
	for name, file := range l {
		if file.tracked() && (named[name] || isLockFile(name)) {
			files = append(files, name+"\x00"+file.origin)
		}
	}
	slices.Sort(files)
	return blob.Hash(fmt.Appendf(nil, "%q", [][]string{
		{environment.GetSetup()}, environment.GetShare(), environment.GetCache(), environment.GetEnv(), files,
	}))
}

// setupIntact reports whether the results of setup are as it left them, and
// still fit the layout.
func (w *Workspace) setupIntact(old manifest, found map[string]stamp) bool {
	removedFolder := false
	for name, was := range old.Records {
		if !was.BySetup {
			continue
		}
		now, wanted := found[name], w.layout[name]
		var intact bool
		switch {
		case w.onlyCache(name, w.cache):
			intact = now.exists()
		case was.Stamp.isDir():
			intact = now.isDir() && (wanted.origin == was.Origin || wanted.isFolder() || !wanted.exists())
		default:
			intact = now == was.Stamp && wanted.origin == was.Origin
			removedFolder = removedFolder || wanted.isFolder()
		}
		if !intact {
			return false
		}
	}
	if removedFolder { // Then a new file of the layout may have nowhere to go.
		for name := range w.layout {
			_, known := old.Records[name]
			if parent := old.Records[path.Dir(name)]; !known && parent.BySetup && !parent.Stamp.isDir() {
				return false
			}
		}
	}
	return true
}

// setUp runs setup and records every difference that it made.
func (w *Workspace) setUp(ctx context.Context, spec Spec, key string) error {
	if err := w.makeTempDir(); err != nil {
		return err
	}
	if err := spec.Setup(ctx, w); err != nil {
		return fmt.Errorf("setting up the workspace: %w", err)
	}
	if err := RemoveAll(w.inSlot("work", privateDir)); err != nil {
		return err
	}
	found, err := w.scan(ctx, w.cache, nil)
	if err != nil {
		return err
	}
	records := w.manifest.Records
	claim := func(name string) {
		records[name] = record{Stamp: found[name], Origin: w.layout[name].origin, BySetup: true}
	}
	for name := range records {
		if !found[name].exists() {
			claim(name)
		}
	}
	for name, now := range found {
		if now != records[name].Stamp {
			claim(name)
			for parent := range parents(name) {
				claim(parent)
			}
		}
	}
	w.manifest.SetupKey = key
	return w.remember()
}
