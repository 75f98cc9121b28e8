//go:build !linux

package folder

// watch is never started: only Linux says at once which files of a folder have changed.
type watch struct{}

func startWatch(string) *watch { return nil }

func (*watch) changes() (names []string, complete bool) { return nil, false }

func (*watch) close() {}
