package codingcli

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

const (
	// A refresh token works once, so other runs must soon learn of its successor.
	syncEvery     = 250 * time.Millisecond
	maxLoginBytes = 1 << 20
)

// login keeps a private copy of the user's login file in step with it.
type login struct {
	user    string
	root    *os.Root
	private string
	tokens  []string

	// agreed is the user's file as last seen.
	agreed settings
	// renewedElsewhere says that another process changed the tokens during this run.
	renewedElsewhere bool
}

// lend makes the copy, if the user has a login.
func (l *login) lend() (err error) {
	if l.agreed, err = readJSON(l.user); err != nil || len(l.agreed) == 0 {
		return err
	}
	return l.writePrivate()
}

func (l *login) secrets() (values []string) {
	for _, path := range slices.Concat(l.tokenPaths(), matches(l.agreed, "*.key"), matches(l.agreed, "OPENAI_API_KEY")) {
		if text, ok := get(l.agreed, path...).(string); ok {
			values = append(values, text)
		}
	}
	return values
}

// keepInStep carries tokens both ways until stop, which does so a last time.
func (l *login) keepInStep() (stop func() error) {
	if len(l.agreed) == 0 {
		return func() error { return nil }
	}
	stopped := make(chan struct{})
	go func() {
		for ticks := time.Tick(syncEvery); ; {
			select {
			case <-ticks:
				_ = l.sync() // the last try reports a lasting failure
			case stopped <- struct{}{}:
				return
			}
		}
	}()
	return func() error {
		<-stopped
		return l.sync()
	}
}

// sync takes from the copy only new values for tokens that the user's file
// already has. Where both sides changed, the user's wins.
func (l *login) sync() error {
	current, _ := readJSON(l.user)
	if len(current) == 0 { // Logged out, or in the middle of a write.
		return nil
	}
	private := l.readPrivate()
	var renewedHere, renewedElsewhere bool
	for _, path := range l.tokenPaths() {
		was, mine := get(l.agreed, path...), get(private, path...)
		if !reflect.DeepEqual(get(current, path...), was) {
			renewedElsewhere = true
		} else if renews(mine, was) {
			put(current, mine, path...)
			renewedHere = true
		}
	}
	if renewedHere {
		if err := l.writeUser(current); err != nil {
			return err
		}
	}
	if l.agreed = current; !renewedElsewhere {
		return nil
	}
	l.renewedElsewhere = true
	return l.writePrivate()
}

// renews refuses the blanks that a CLI leaves when its refresh fails.
func renews(now, was any) bool {
	switch now.(type) {
	case string, json.Number:
		return reflect.TypeOf(now) == reflect.TypeOf(was) && now != was && now != "" && now != json.Number("0")
	}
	return false
}

func (l *login) tokenPaths() (paths [][]string) {
	for _, pattern := range l.tokens {
		paths = append(paths, matches(l.agreed, pattern)...)
	}
	return paths
}

// matches expands a dotted path, whose first key may be *.
func matches(content settings, pattern string) (paths [][]string) {
	wanted := strings.Split(pattern, ".")
	for key := range content {
		if path := append([]string{key}, wanted[1:]...); (wanted[0] == "*" || wanted[0] == key) && get(content, path...) != nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// readPrivate returns nothing for a copy that is half written, or no longer a file.
func (l *login) readPrivate() settings {
	file, err := plainFS{l.root}.Open(l.private)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxLoginBytes))
	var content settings
	if json.Valid(text) {
		content, _ = parseJSON(text)
	}
	return content
}

func (l *login) writePrivate() error {
	text, err := json.Marshal(l.agreed)
	if err != nil {
		return err
	}
	fresh := l.private + "." + rand.Text()
	return errors.Join(l.root.MkdirAll(filepath.Dir(fresh), 0o700), l.root.WriteFile(fresh, text, 0o600), l.root.Rename(fresh, l.private))
}

func (l *login) writeUser(content settings) error {
	text, err := json.MarshalIndent(content, "", "  ")
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(l.user)
	if err != nil {
		return err
	}
	if renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(filepath.Dir(path))) == nil {
		return nil
	}
	// A file mounted into a container can only be written in place.
	return os.WriteFile(path, text, 0o600)
}
