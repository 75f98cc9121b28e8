package codingcli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/tailscale/hujson"
)

// settings is a JSON object or a TOML table.
type settings = map[string]any

// readJSON allows comments, and takes a missing file for an empty one.
func readJSON(path string) (settings, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return settings{}, nil
	}
	if err != nil {
		return nil, err
	}
	content, err := parseJSON(text)
	if err != nil {
		// The parser's message may quote a key.
		return nil, fmt.Errorf("%s is not a JSON object; mend or remove it", path)
	}
	return content, nil
}

func parseJSON(text []byte) (content settings, err error) {
	if text, err = standardJSON(text); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&content); err != nil || content != nil {
		return content, err
	}
	return settings{}, nil
}

func standardJSON(text []byte) ([]byte, error) {
	return hujson.Standardize(slices.Concat(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n")))
}

func get(content settings, path ...string) (value any) {
	for _, key := range path {
		value = content[key]
		content, _ = value.(settings)
	}
	return value
}

func put(content settings, value any, path ...string) {
	for _, key := range path[:len(path)-1] {
		if _, ok := content[key].(settings); !ok {
			content[key] = settings{}
		}
		content, _ = content[key].(settings)
	}
	content[path[len(path)-1]] = value
}

// putDefault leaves what the user has set.
func putDefault(content settings, value any, path ...string) {
	if get(content, path...) == nil {
		put(content, value, path...)
	}
}

func drop(content settings, keys ...string) {
	for _, key := range keys {
		delete(content, key)
	}
}
