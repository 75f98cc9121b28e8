package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// fillNamespaces does what bubblewrap would, in the namespaces that the stage
// was started in. Landlock alone cannot give a private /tmp, stop chmod, or
// keep a loopback while the network is cut.
func fillNamespaces(c confinement) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("mounts are not allowed here: %w", err)
	}
	// Every source is taken first, since a mount may cover a later one's.
	mounts := c.mounts()
	trees := make([]int, len(mounts))
	for i, m := range mounts {
		var err error
		if trees[i], err = detach(m); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("taking %s: %w", m.Path, err)
		}
	}
	if err := makeReadOnly(unix.AT_FDCWD, "/", unix.AT_RECURSIVE); err != nil {
		return fmt.Errorf("making / read-only: %w", err)
	}
	// Where these fail, Landlock's rules for /dev still hold.
	_ = unix.Mount("tmpfs", "/dev/shm", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=1777")
	_ = unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620")
	for i, m := range mounts {
		if err := attach(m, trees[i]); err != nil && !vanished(m, err) {
			return fmt.Errorf("mounting %s: %w", m.Path, err)
		}
	}
	for _, m := range mounts {
		if m.Access == hidden && m.IsDir {
			if err := makeReadOnly(unix.AT_FDCWD, m.Path, 0); err != nil && !vanished(m, err) {
				return fmt.Errorf("making %s read-only: %w", m.Path, err)
			}
		}
	}
	if c.Offline {
		return raiseLoopback()
	}
	return nil
}

// vanished reports whether err comes of a path that was removed meanwhile.
func vanished(m mount, err error) bool {
	_, statErr := os.Lstat(m.Path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(statErr, fs.ErrNotExist) && m.Access != writable
}

// detach returns a copy of the mount's source that is attached nowhere, or -1.
func detach(m mount) (tree int, err error) {
	source := m.source
	if m.Access == hidden {
		if m.IsDir {
			return -1, nil
		}
		source = os.DevNull
	}
	if tree, err = unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE); err != nil {
		return -1, err
	}
	if m.Access != writable {
		err = makeReadOnly(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	}
	return tree, err
}

func attach(m mount, tree int) error {
	if tree < 0 && m.Access != hidden {
		return fs.ErrNotExist
	}
	if _, err := os.Lstat(m.Path); err != nil {
		if m.IsDir {
			err = os.MkdirAll(m.Path, 0o755)
		} else if err = os.MkdirAll(filepath.Dir(m.Path), 0o755); err == nil {
			err = os.WriteFile(m.Path, nil, 0o600)
		}
		if err != nil {
			return err
		}
	}
	if tree < 0 {
		return unix.Mount("tmpfs", m.Path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755")
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, m.Path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func makeReadOnly(dirFD int, path string, flags uint) error {
	return unix.MountSetattr(dirFD, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("raising the loopback", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// overMounts returns what is left to Landlock once the mounts hide and protect.
func overMounts(c confinement) []rule {
	rules := rulesFor(writable, "/tmp")
	for _, r := range c.Rules {
		if r.Access == writable {
			rules = append(rules, r)
		}
	}
	return rules
}
