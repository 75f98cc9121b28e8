package casesync

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

func TestAnEditorsHabitsAreNoChangeAndAreKept(t *testing.T) {
	s, c := synced(t)
	c.write(a, "\ufeff# Case: one\r\n")
	must(t, os.Chmod(c.path(a), 0o600))
	c.want(Push)
	s.write(a, text("two"))
	c.want(Pull, "updated "+a)
	wantText(t, c.read(a), "\ufeff# Case: two\r\n")
	if info, err := os.Stat(c.path(a)); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	c.write(a, "# Case: \x82\xdc\x82\xe9\x82\xdf\r\n") // Shift_JIS
	c.want(Push, "updated "+a)
	wantText(t, s.read(a), text("まるめ"))
	c.want(Pull)
}

func TestSpellingsOfANameAreOneCase(t *testing.T) {
	const composed, decomposed = "negative-cases/ガード Café.md", "negative-cases/カ\u3099ート\u3099 cafe\u0301.MD"
	s := newServer(t)
	s.write(composed, text("one"))
	c := s.clone()
	c.write(decomposed, text("one"))
	c.want(Push)
	s.write(composed, text("two"))
	c.want(Pull, "updated "+decomposed)
	c.write(decomposed, text("three"))
	c.want(Push, "updated "+decomposed)
	s.clone().want(Pull, "created "+composed)
	if c.read(composed) != "" {
		t.Skip("this file system cannot hold both spellings")
	}
	c.write(composed, text("twin"))
	c.want(Push, "skipped "+decomposed)
	wantText(t, s.read(composed), text("three"))
}

func TestWhatIsNoCaseIsNamedAndIsNoDeletion(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "private.md")
	must(t, os.WriteFile(outside, []byte(text("private")), 0o600))
	for cause, spoil := range map[string]func(c clone){
		"link":    func(c clone) { must(t, os.Symlink(outside, c.path(a))) },
		"regular": func(c clone) { must(t, os.Mkdir(c.path(a), 0o755)) },
		"UTF-8":   func(c clone) { c.write(a, "\x00\x01") },
		"# Case:": func(c clone) { c.write(a, "\n") },
		"limit":   func(c clone) { c.write(a, text(strings.Repeat("x", 5000))) },
		"shorten": func(c clone) { c.write(a, text(strings.Repeat("x", 50000))) },
	} {
		s, c := synced(t)
		c.write(a, "")
		spoil(c)
		c.write("negative-cases/0.md", text("fine"))
		if got := c.want(Push, "created negative-cases/0.md", "skipped "+a)[1]; !strings.Contains(got.Cause, cause) {
			t.Errorf("got %q; want %q in it", got.Cause, cause)
		}
		wantText(t, s.read(a), text("one"))
		before := c.read(a)
		s.write(a, text("two"))
		if outcomes, err := Pull(t.Context(), c.Config); err != nil || len(outcomes) != 1 || c.read(a) != before {
			t.Errorf("%s: got %v, %v", cause, outcomes, err)
		}
	}
}

func TestALinkedFolderOutsideTheProjectIsRefused(t *testing.T) {
	for _, dir := range []string{"", "negative-cases"} {
		for _, target := range []string{t.TempDir(), "nowhere"} {
			s, c := synced(t)
			c.write(dir, "")
			must(t, os.Symlink(target, c.path(dir)))
			for _, sync := range []direction{Push, Pull} {
				if _, err := sync(t.Context(), c.Config); err == nil || !strings.Contains(err.Error(), ".loop-memory") {
					t.Errorf("%q linked to %s: got %v", dir, target, err)
				}
			}
			if entries, _ := os.ReadDir(target); len(entries) > 0 || s.read(a) == "" {
				t.Errorf("%q linked to %s: wrote %v, or deleted the case", dir, target, entries)
			}
		}
	}
}

// anyNames is a server that checks no name.
type anyNames struct {
	*server
	names []string
}

func (s anyNames) ListCaseFiles(context.Context, *servicev1.ListCaseFilesRequest, ...grpc.CallOption) (*servicev1.ListCaseFilesResponse, error) {
	page := &servicev1.ListCaseFilesResponse{MaxCaseBytes: 100}
	for _, name := range s.names {
		page.Files = append(page.Files, &servicev1.CaseFile{File: name, Sha256: blob.Hash([]byte(text("one")))})
	}
	return page, nil
}

func (s anyNames) ReadCaseFile(ctx context.Context, request *servicev1.ReadCaseFileRequest, _ ...grpc.CallOption) (*servicev1.ReadCaseFileResponse, error) {
	request.File = a
	return s.server.ReadCaseFile(ctx, request)
}

func TestABadNameFromTheServerBecomesNoFile(t *testing.T) {
	s, _ := synced(t)
	c := s.clone()
	names := []string{"", "../README.md", "../SKILL.md", "/x.md", "negative-cases/../../x.md", "negative-cases/a\x1b[2J.md", "negative-cases/run.sh"}
	c.Cases = anyNames{s, names}
	var want []string
	for _, name := range names {
		want = append(want, "skipped "+name)
	}
	c.want(Pull, want...)
	c.forcing(names...).want(Pull, want...)
	if entries, err := os.ReadDir(c.ProjectDir); err != nil || len(entries) != 1 {
		t.Errorf("got %v, %v; want only the state", entries, err)
	}
}
