package sandbox_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

func TestCaptureAccountsForEveryByte(t *testing.T) {
	cut := regexp.MustCompile(`(?s)^(.*)\n\[\.\.\. (\d+) bytes dropped \.\.\.\]\n(.*)$`)
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(50, 200).Draw(t, "limit")
		writes := rapid.SliceOf(rapid.StringN(0, 150, -1)).Draw(t, "writes")
		capture := sandbox.NewCapture(int64(limit))
		for _, text := range writes {
			fmt.Fprint(capture, text)
		}
		all, got := strings.Join(writes, ""), string(capture.Bytes())
		if len(all) <= limit && got == all {
			return
		}
		parts := cut.FindStringSubmatch(got)
		if parts == nil || len(all) <= limit || len(got) > limit || !utf8.ValidString(got) {
			t.Fatalf("got %q", got)
		}
		head, tail := parts[1], parts[3]
		dropped, _ := strconv.Atoi(parts[2])
		if head == "" || tail == "" || !strings.HasPrefix(all, head) || !strings.HasSuffix(all, tail) || len(head)+dropped+len(tail) != len(all) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestCaptureTakesConcurrentWrites(t *testing.T) {
	capture := sandbox.NewCapture(8000)
	var writers sync.WaitGroup
	for range 1000 {
		writers.Go(func() { fmt.Fprintln(capture, "a line") })
	}
	writers.Wait()
	if got := string(capture.Bytes()); got != strings.Repeat("a line\n", 1000) {
		t.Errorf("got %d bytes", len(got))
	}
}
