package planner

import (
	"context"
	"encoding/json"
	"index/suffixarray"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// rewindItems has a fan-out do again the items whose files the failures name, or else all.
func rewindItems(ctx context.Context, blobs *blob.Store, stage *loop.Stage, failures []*loop.Failure, plan *eventsv1.StagePlan) error {
	var said []string
	for _, failure := range failures {
		output, err := situation.Output(ctx, blobs, failure)
		if err != nil {
			return err
		}
		said = append(append(said, output), situation.Findings(failure)...)
	}
	text := suffixarray.New([]byte(strings.Join(said, "\n")))
	// Many tools print only a file's own name, which will do if nothing is named in full.
	for _, spelling := range []func(string) string{path.Clean, path.Base} {
		for index, item := range stage.Fan.All() {
			if slices.ContainsFunc(filesOf(item), func(file string) bool { return names(text, spelling(file)) }) {
				plan.Redo = append(plan.Redo, int32(index))
			}
		}
		if len(plan.GetRedo()) > 0 {
			return nil
		}
	}
	plan.RedoAll = true
	return nil
}

// filesOf returns what an item changed, and the item itself if it is a path: it may have changed too little.
func filesOf(item *loop.Stage) []string {
	var files []string
	for _, file := range item.Work.GetFiles() {
		files = append(files, item.PathOf(file.GetPath()))
	}
	var value string
	if json.Unmarshal([]byte(item.Value), &value) == nil && strings.ContainsAny(value, "./") {
		files = append(files, value)
	}
	return files
}

// names reports whether text holds file, and not merely a longer name such as data.go for a.go.
func names(text *suffixarray.Index, file string) bool {
	all := text.Bytes()
	inName := func(at int) bool {
		if at < 0 || at >= len(all) {
			return false
		}
		c := all[at] | 0x20
		return 'a' <= c && c <= 'z' || strings.IndexByte("0123456789_-", all[at]) >= 0
	}
	return slices.ContainsFunc(text.Lookup([]byte(file), -1), func(at int) bool {
		end := at + len(file)
		return !inName(at-1) && !inName(end) && (end == len(all) || all[end] != '.' || !inName(end+1))
	})
}
