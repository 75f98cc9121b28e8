package toolcache

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rogpeppe/go-internal/cache"
)

const goCacheRole = "task-go-cache"

// Main serves Go's build cache and exits, if Go started this process for that.
func Main() {
	if len(os.Args) != 4 || os.Args[1] != goCacheRole {
		return
	}
	if err := serveGoCache(os.Stdin, os.Stdout, os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintf(os.Stderr, "agentloop: Go's build cache in %s: %v\n", os.Args[2], err)
		os.Exit(1)
	}
	os.Exit(0)
}

// The messages of GOCACHEPROG, from `go doc cmd/go/internal/cacheprog`.
type (
	request struct {
		ID       int64
		Command  string
		ActionID []byte
		BodySize int64
	}
	response struct {
		ID            int64
		Err           string    `json:",omitzero"`
		KnownCommands []string  `json:",omitzero"`
		Miss          bool      `json:",omitzero"`
		OutputID      []byte    `json:",omitzero"`
		Size          int64     `json:",omitzero"`
		Time          time.Time `json:",omitzero"`
		DiskPath      string    `json:",omitzero"`
	}
)

// serveGoCache puts entries in ownDir, and gets them from there or from usersDir.
func serveGoCache(in io.Reader, out io.Writer, ownDir, usersDir string) error {
	if err := os.MkdirAll(ownDir, 0o755); err != nil {
		return err
	}
	own, err := cache.Open(ownDir)
	if err != nil {
		return err
	}
	layers := []*cache.Cache{own}
	if users, err := cache.Open(usersDir); err == nil {
		layers = append(layers, users)
	}
	requests, responses := json.NewDecoder(in), json.NewEncoder(out)
	for answer := (response{KnownCommands: []string{"get", "put", "close"}}); ; {
		if err := responses.Encode(answer); err != nil {
			return err
		}
		var asked request
		var body []byte
		if err = requests.Decode(&asked); err == nil && asked.BodySize > 0 {
			err = requests.Decode(&body)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var id cache.ActionID
		copy(id[:], asked.ActionID)
		switch asked.Command {
		case "get":
			answer = get(layers, id)
		case "put":
			answer = put(own, id, body)
		default:
			answer = response{}
			_ = own.Trim() // Once a day, what five days have not used.
		}
		answer.ID = asked.ID
	}
}

func get(layers []*cache.Cache, id cache.ActionID) response {
	for _, layer := range layers {
		if path, entry, err := layer.GetFile(id); err == nil {
			return response{OutputID: entry.OutputID[:], Size: entry.Size, Time: entry.Time, DiskPath: path}
		}
	}
	return response{Miss: true}
}

func put(own *cache.Cache, id cache.ActionID, body []byte) response {
	output, _, err := own.Put(id, bytes.NewReader(body))
	if err != nil {
		return response{Err: err.Error()}
	}
	return response{DiskPath: own.OutputFile(output)}
}
