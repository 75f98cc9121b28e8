package tenancy

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Entry returns what lists a token in a file.
func Entry(namespace string, grant Grant, hash string) yamlfile.Addition {
	fields := []string{"name: " + word(grant.Name), "role: " + string(grant.Roles[0])}
	if len(grant.Groups) > 0 {
		var groups []string
		for _, group := range grant.Groups {
			groups = append(groups, word(group))
		}
		fields = append(fields, "groups: ["+strings.Join(groups, ", ")+"]")
	}
	return yamlfile.Addition{
		Path: []string{"namespaces", namespace, "tokens"}, Value: "{" + strings.Join(append(fields, "sha256: "+hash), ", ") + "}", AsItem: true,
	}
}

var (
	plainWord = lazy.Regexp(`^\pL[\pL\pN_.@-]*$`)
	// Helm reads these as no text.
	keyword = lazy.Regexp(`^(?i:null|true|false|yes|no|on|off|y|n)$`)
)

func word(text string) string {
	if plainWord().MatchString(text) && !keyword().MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// Add writes an entry into a file, which it creates if need be. It leaves a file
// with a mistake alone, since no server would take that up.
func Add(path string, entry yamlfile.Addition) error {
	target, _ := filepath.EvalSymlinks(path)
	// The file is replaced, so it is its folder that is locked.
	lock := flock.New(filepath.Dir(cmp.Or(target, path)), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return renameio.WriteFile(path, []byte(entry.String()+"\n"), 0o644, renameio.WithTempDir(filepath.Dir(path)))
	} else if err != nil {
		return err
	}
	reading := newReading(path)
	reading.elsewhere = true
	if _, err := reading.parse(content); err != nil {
		return err
	}
	return entry.Write(path)
}

// Check reads a file as a server would, but for the tokens and secrets that only a server has. It returns the namespaces.
func Check(path string) ([]string, error) {
	reading := newReading(path)
	reading.elsewhere = true
	read, err := reading.edition()
	if err != nil {
		return nil, err
	}
	if len(read.namespaces) == 0 {
		return nil, errors.New(path + ": there is no namespace, so nobody could call; add one under `namespaces`")
	}
	return slices.Sorted(maps.Keys(read.namespaces)), nil
}
