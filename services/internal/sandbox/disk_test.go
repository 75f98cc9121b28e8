package sandbox

import (
	"strings"
	"testing"
)

func TestACommandGetsHalfOfANearlyFullDisk(t *testing.T) {
	const gib = 1 << 30
	for name, c := range map[string]struct {
		used, free byDevice
		room       int64
		cause      string
	}{
		"a roomy disk":             {byDevice{1: gib}, byDevice{1: 100 * gib}, 9 * gib, ""},
		"the limit, over two":      {byDevice{1: 6 * gib, 2: 5 * gib}, byDevice{1: 100 * gib}, 0, "limits.disk"},
		"under half":               {byDevice{1: gib}, byDevice{1: 3 * gib}, gib, ""},
		"over half":                {byDevice{1: 3 * gib}, byDevice{1: gib}, 0, "half of the disk"},
		"a disk that others fill":  {byDevice{1: 1}, byDevice{1: 0}, modestUse - 1, ""},
		"a small disk, left alone": {byDevice{1: gib}, byDevice{1: 100 * gib, 2: 1}, modestUse, ""},
	} {
		room, cause := Limits{Disk: 10 * gib}.diskRoom(c.used, c.free)
		if room != c.room || !strings.Contains(cause, c.cause) || (cause == "") != (c.cause == "") {
			t.Errorf("%s: got %d, %q", name, room, cause)
		}
	}
}
