// Package outage names a failure that is a provider's or the set-up's, and so costs the work no retry.
package outage

import (
	"fmt"
	"time"
)

// Error is such a failure.
type Error struct {
	Cause string
	// RetryAfter is how long the provider asked to be left alone, if it said.
	RetryAfter time.Duration
	// Permanent says that only a person can mend it, as with a bad key.
	Permanent bool
	// Lasting says that it has outlasted all the tries of one task, though it may yet pass.
	Lasting bool
}

func (e *Error) Error() string { return e.Cause }

// Permanent returns an *Error that only a person can mend.
func Permanent(format string, values ...any) error {
	return &Error{Cause: fmt.Sprintf(format, values...), Permanent: true}
}
