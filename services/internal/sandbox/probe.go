package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// Variable is "off" or names a backend, on the process that hosts the worker.
const Variable = "AGENTLOOP_SANDBOX"

const (
	off           = "off"
	probePatience = 30 * time.Second
)

// Support is what the sandbox can do on this machine.
type Support struct {
	// Backend is empty if commands run unconfined.
	Backend string
	// Off says that the user asked for that.
	Off bool
	// Limits says, a phrase each, what the backend cannot do.
	Limits []string
	// Skipped says why each better backend is not used.
	Skipped []string
}

// backend is one way to confine. Each system lists its own, best first.
type backend struct {
	name string
	// missing says cheaply why the backend is not worth trying.
	missing func() error
	limits  func() []string
}

// CheckChoice refuses a value that Variable cannot have.
func CheckChoice(choice string) error {
	known := []string{"on", off}
	for _, b := range backends {
		known = append(known, b.name)
	}
	if choice != "" && !slices.Contains(known, choice) {
		return fmt.Errorf("%q is no kind of sandbox; unset %s, or use one of: %s", choice, Variable, strings.Join(known, ", "))
	}
	return nil
}

// Probe finds the best backend that works here, by starting a process in it.
// The choice is Variable's value. It is an error if that names a backend which
// does not work, and none if it leaves the choice open and no backend does.
func Probe(ctx context.Context, choice string) (Support, error) {
	if err := CheckChoice(choice); err != nil || choice == off {
		return Support{Off: err == nil}, err
	}
	if choice == "on" {
		choice = ""
	}
	var support Support
	for _, b := range backends {
		if !strings.HasPrefix(b.name, choice) { // landlock may fall back to landlock-only.
			continue
		}
		err := b.missing()
		if err == nil {
			err = try(ctx, b.name)
		}
		switch {
		case err == nil:
			support.Backend, support.Limits = b.name, b.limits()
			return support, nil
		case ctx.Err() != nil:
			return Support{}, ctx.Err()
		}
		support.Skipped = append(support.Skipped, fmt.Sprintf("%s: %v", b.name, err))
	}
	if choice != "" {
		return support, fmt.Errorf("%s names a sandbox that does not work here (%s); unset it", Variable, strings.Join(support.Skipped, "; "))
	}
	return support, nil
}

func try(ctx context.Context, name string) error {
	output := NewCapture(1 << 10)
	exit, err := Run(ctx, Command{
		Argv: []string{"/bin/sh", "-c", ":"}, Dir: "/", Stderr: output, Timeout: probePatience,
		Policy: Policy{Backend: name, Hidden: []string{os.TempDir()}},
	})
	if failure, ok := errors.AsType[confineError](err); ok {
		return errors.New(failure.cause)
	} else if err == nil && exit != (Exit{}) {
		return fmt.Errorf("a trial ended with status %d: %s%s", exit.Code, exit.StartError, strings.TrimSpace(string(output.Bytes())))
	}
	return err
}

// Warning is what to tell the user once, or empty.
func (s Support) Warning() string {
	if s.Backend != "" || s.Off {
		return ""
	}
	return fmt.Sprintf("no sandbox works on this machine (%s). Agents and tests run as you, with all your files in reach. Set %s=off to accept that.",
		strings.Join(s.Skipped, "; "), Variable)
}

// CanCutNetwork returns why Policy.Offline cannot be enforced, if it cannot.
func (s Support) CanCutNetwork() error {
	switch {
	case s.Off:
		return fmt.Errorf(`"network: false" needs the sandbox, which %s=off turns off; unset that, or remove "network: false"`, Variable)
	case s.Backend == "":
		return fmt.Errorf(`"network: false" needs a sandbox, and none works on this machine (%s); install bubblewrap, or remove "network: false"`,
			strings.Join(s.Skipped, "; "))
	}
	return nil
}

// confineError says that the sandbox could not be made, so the command never ran.
type confineError struct{ cause string }

func (e confineError) Error() string {
	return fmt.Sprintf("the sandbox could not be made: %s; `agentloop doctor` tells what works here", e.cause)
}
