package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

const (
	file = "negative-cases/CASE-001-x.md"
	text = "# Case: Lost a cent\n"
)

func newService(t *testing.T) *Service {
	t.Helper()
	js := natstest.JetStream(t)
	return New(Config{JetStream: js, Blobs: blob.NewBuckets(js, 1), MaxCaseBytes: 2000})
}

func write(t *testing.T, s *Service, file, text, expected string) (*servicev1.CaseFile, error) {
	t.Helper()
	response, err := s.WriteCaseFile(t.Context(), &servicev1.WriteCaseFileRequest{Namespace: "a", File: file, Text: text, ExpectedSha256: expected})
	return response.GetFile(), err
}

func wantCode(t *testing.T, err error, code codes.Code, words string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), words) {
		t.Errorf("got %v; want %v with %q", err, code, words)
	}
}

func TestBadNamesAndTextsAreRefused(t *testing.T) {
	s := newService(t)
	for name, words := range map[string]string{
		"": "directly in", "x.md": "directly in", "other/x.md": "directly in", "/negative-cases/x.md": "directly in",
		"negative-cases/../x.md": "directly in", `negative-cases/..\x.md`: "directly in", "Negative-Cases/x.md": "directly in",
		"negative-cases/..": ".md", "negative-cases/x.txt": ".md", "negative-cases/._x.md": ".md", "negative-cases/a\nb.md": "plain",
		"negative-cases/" + strings.Repeat("誤", 85) + ".md": "255",
	} {
		_, err := write(t, s, name, text, "")
		wantCode(t, err, codes.InvalidArgument, words)
		_, err = s.ReadCaseFile(t.Context(), &servicev1.ReadCaseFileRequest{Namespace: "a", File: name})
		wantCode(t, err, codes.InvalidArgument, words)
	}
	for text, words := range map[string]string{"": "# Case:", text + "\x00": "not text", text + strings.Repeat("x", 2000): "limits.case"} {
		_, err := write(t, s, file, text, "")
		wantCode(t, err, codes.InvalidArgument, words)
	}
	_, err := write(t, s, file, text, "abc")
	wantCode(t, err, codes.InvalidArgument, "expected_sha256")
	_, err = s.DeleteCaseFile(t.Context(), &servicev1.DeleteCaseFileRequest{Namespace: "a", File: file})
	wantCode(t, err, codes.InvalidArgument, "expected_sha256")
	_, err = s.ListCaseFiles(t.Context(), &servicev1.ListCaseFilesRequest{Namespace: "a", PageToken: "next"})
	wantCode(t, err, codes.InvalidArgument, "page_token")
	if page, err := s.ListCaseFiles(t.Context(), &servicev1.ListCaseFilesRequest{Namespace: "a"}); err != nil || len(page.GetFiles()) > 0 {
		t.Errorf("got %v, %v", page, err)
	}
}

func TestAChangeNeedsTheExpectedHashAndCanBeRepeated(t *testing.T) {
	s, hash := newService(t), blob.Hash([]byte(text))
	for _, saved := range []string{"\ufeff# Case: Lost a cent\r\n", text} {
		if got, err := write(t, s, file, saved, ""); err != nil || got.GetSha256() != hash || len(got.GetEarlierSha256()) > 0 {
			t.Errorf("got %v, %v", got, err)
		}
	}
	_, err := write(t, s, file, text+"more\n", "")
	wantCode(t, err, codes.Aborted, file)
	_, err = s.DeleteCaseFile(t.Context(), &servicev1.DeleteCaseFileRequest{Namespace: "a", File: file, ExpectedSha256: blob.Hash(nil)})
	wantCode(t, err, codes.Aborted, file)
	_, err = s.ReadCaseFile(t.Context(), &servicev1.ReadCaseFileRequest{Namespace: "b", File: file})
	wantCode(t, err, codes.NotFound, file)
	for range 2 {
		got, err := s.DeleteCaseFile(t.Context(), &servicev1.DeleteCaseFileRequest{Namespace: "a", File: file, ExpectedSha256: hash})
		if err != nil || got.GetFile().GetSha256() != "" || !slices.Equal(got.GetFile().GetEarlierSha256(), []string{hash}) {
			t.Errorf("got %v, %v", got, err)
		}
	}
	_, err = write(t, s, file, text+"more\n", hash)
	wantCode(t, err, codes.Aborted, file)
}

func TestPagesHoldEachFileOnce(t *testing.T) {
	s := newService(t)
	var want, got []string
	for i := range 6 {
		want = append(want, fmt.Sprintf("positive-cases/事例 %d.md", i))
		_, err := write(t, s, want[i], text, "")
		wantCode(t, err, codes.OK, "")
	}
	request := &servicev1.ListCaseFilesRequest{Namespace: "a", PageSize: 2}
	for range 3 {
		page, err := s.ListCaseFiles(t.Context(), request)
		wantCode(t, err, codes.OK, "")
		for _, listed := range page.GetFiles() {
			got = append(got, listed.GetFile())
		}
		request.PageToken = page.GetNextPageToken()
	}
	if !slices.Equal(got, want) || request.GetPageToken() != "" {
		t.Errorf("got %q, and then the token %q", got, request.GetPageToken())
	}
}

// Otherwise a pulled lesson would look edited.
func TestALessonIsSavedInTheFormThatIsHashed(t *testing.T) {
	s := newService(t)
	odd := "\ufeffa\r\nb\rc\x1a\x00"
	saved, err := s.Save(t.Context(), &servicev1.SaveRequest{Namespace: "a", LoopId: odd, Evidence: odd, Lesson: &eventsv1.Lesson{
		Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: odd, Pattern: odd, Artifact: odd, Dont: []string{odd},
	}})
	wantCode(t, err, codes.OK, "")
	read, err := s.ReadCaseFile(t.Context(), &servicev1.ReadCaseFileRequest{Namespace: "a", File: saved.GetCase().GetFile()})
	wantCode(t, err, codes.OK, "")
	if text, err := textfile.Decode([]byte(read.GetText())); err != nil || blob.Hash([]byte(text)) != read.GetFile().GetSha256() {
		t.Errorf("got %v, %v", read, err)
	}
}
