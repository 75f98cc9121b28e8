package sandbox

import (
	"errors"
	"os/exec"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

const (
	withBubblewrap = "bubblewrap"
	// Landlock, inside mount and network namespaces that the stage fills itself.
	withLandlock = "landlock"
	// For containers and distributions that forbid namespaces.
	withLandlockOnly = "landlock-only"
)

// The versions of Landlock's ABI that brought each right.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiScopes   = 6
	abiSockets  = 9
)

var backends = []backend{
	{withBubblewrap, bubblewrapMissing, func() []string { return nil }},
	{withLandlock, landlockMissing, landlockLimits},
	{withLandlockOnly, landlockMissing, landlockOnlyLimits},
}

func bubblewrapMissing() error {
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("bwrap is not installed")
	}
	return nil
}

func landlockABI() int {
	if version, err := ll.LandlockGetABIVersion(); err == nil {
		return version
	}
	return 0
}

func landlockMissing() error {
	if landlockABI() == 0 {
		return errors.New("this kernel has no Landlock")
	}
	return nil
}

func landlockLimits() (limits []string) {
	if landlockABI() < abiRefer {
		limits = append(limits, "before Linux 5.19, tasks cannot rename a file into another folder")
	}
	if landlockABI() < abiScopes {
		limits = append(limits, "before Linux 6.12, tasks can signal your other processes")
	}
	return limits
}

func landlockOnlyLimits() []string {
	limits := []string{
		"programs that ignore TMPDIR cannot write to /tmp",
		"tasks can list the names in hidden folders, and change the permissions and times of your files",
		`"network: false" also stops a test's own loopback server`,
	}
	if landlockABI() < abiTruncate {
		limits = append(limits, "before Linux 6.2, tasks can truncate your files")
	}
	if landlockABI() < abiSockets {
		limits = append(limits, "on this kernel, tasks can reach hidden Unix sockets, such as Docker's")
	}
	return append(limits, landlockLimits()...)
}
