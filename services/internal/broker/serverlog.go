package broker

import (
	"errors"
	"fmt"
	"strings"
	"sync"
)

// serverLog keeps what the embedded server says only in its log: why it could
// not start, and that it has given up writing.
type serverLog struct {
	mu    sync.Mutex
	fatal error

	once    sync.Once
	stopped chan error
}

func (l *serverLog) Fatalf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fatal = errors.Join(l.fatal, fmt.Errorf(format, args...))
}

func (l *serverLog) err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fatal
}

func (l *serverLog) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, cause, critical := strings.Cut(text, "Critical write error: "); critical {
		l.once.Do(func() { l.stopped <- errors.New(cause) })
	} else if strings.Contains(text, "will be DISABLED") || strings.Contains(text, "disabling JetStream") {
		l.once.Do(func() { l.stopped <- errors.New(text) })
	}
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Warnf(string, ...any)   {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
