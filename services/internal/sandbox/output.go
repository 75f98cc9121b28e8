package sandbox

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// pipeCapacity is the most that a pipe can hold without privileges.
const pipeCapacity = 1 << 20

// output copies what a command prints. exec.Cmd can only wait for ever for a pipe that some
// stranger holds open, or drop what a slow machine has not copied in time.
type output struct {
	read, write *os.File
	copied      chan error
}

// outputs are a command's, of which it may have none.
type outputs []*output

// into returns what to give the command, so that its output reaches to.
func (all *outputs) into(to io.Writer) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &output{read: read, write: write, copied: make(chan error, 1)}
	*all = append(*all, o)
	go func() {
		defer read.Close()
		_, err := io.Copy(to, read)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_, err = io.Copy(to, io.LimitReader(remainder{read}, pipeCapacity))
		}
		o.copied <- err
	}()
	return write, nil
}

// release leaves the pipes to the command, once it has started.
func (all outputs) release() {
	for _, o := range all {
		_ = o.write.Close()
	}
}

// finish waits until all that was printed so far is copied.
func (all outputs) finish() (err error) {
	for _, o := range all {
		_ = o.read.SetReadDeadline(time.Now()) // This fails if the copy is done.
		err = errors.Join(err, <-o.copied)
	}
	return err
}

// remainder reads what a pipe holds, and waits for no more.
type remainder struct{ pipe *os.File }

func (r remainder) Read(buffer []byte) (count int, err error) {
	raw, err := r.pipe.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { count, _ = syscall.Read(int(fd), buffer) })
	}
	if err == nil && count <= 0 {
		return 0, io.EOF
	}
	return count, err
}
