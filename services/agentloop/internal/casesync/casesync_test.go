package casesync

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func TestChangesTravelBetweenTwoPeople(t *testing.T) {
	s, first := synced(t)
	second := s.clone()
	second.want(Push, "behind "+a)
	second.want(Pull, "created "+a)
	first.write(a, text("two"))
	first.want(Pull, "ahead "+a)
	first.want(Push, "updated "+a)
	second.want(Push, "behind "+a)
	second.want(Pull, "updated "+a)
	second.write(b, second.read(a))
	second.write(a, "")
	second.want(Push, "created "+b, "deleted "+a)
	first.want(Pull, "created "+b, "deleted "+a)
	first.want(Push)
	wantText(t, first.read(a)+first.read(b), text("two"))
}

func TestAConflictLeavesBothSidesUntilItIsSettled(t *testing.T) {
	for name, edit := range map[string]struct{ local, remote string }{
		"both changed": {text("mine"), text("theirs")}, "deleted here": {"", text("theirs")}, "deleted there": {text("mine"), ""},
	} {
		for winner, sync := range map[string]direction{edit.local: Push, edit.remote: Pull} {
			t.Run(name, func(t *testing.T) {
				s, c := synced(t)
				c.write(a, edit.local)
				s.write(a, edit.remote)
				c.write("negative-cases/0.md", text("other"))
				c.want(Push, "created negative-cases/0.md", "conflict "+a)
				theirs, _ := os.ReadFile(c.want(Pull, "conflict "+a)[0].Copy)
				wantText(t, c.read(a)+"|"+s.read(a)+"|"+string(theirs), edit.local+"|"+edit.remote+"|"+edit.remote)
				outcomes, err := sync(t.Context(), c.forcing(a).Config)
				must(t, err)
				wantText(t, c.read(a)+"|"+s.read(a), winner+"|"+winner)
				if kept, _ := os.ReadFile(outcomes[0].Copy); winner == edit.remote {
					wantText(t, string(kept), edit.local)
				}
				c.want(Push)
			})
		}
	}
}

func TestForceDoesNotCoverAnEditThatWasNeverShown(t *testing.T) {
	s, c := synced(t)
	c.write(a, text("mine"))
	s.write(a, text("theirs"))
	c.want(Push, "conflict "+a)
	s.write(a, text("later"))
	c.forcing(a).want(Push, "conflict "+a)
	wantText(t, s.read(a), text("later"))
	c.forcing(a).want(Push, "updated "+a)
	if _, err := Push(t.Context(), c.forcing("negative-cases/typo.md").Config); err == nil {
		t.Error("an unknown file was accepted")
	}
}

func TestWithoutABaseNothingIsOverwrittenOrDeleted(t *testing.T) {
	s, c := synced(t)
	c.write(b, text("gone"))
	c.want(Push, "created "+b)
	c.forget()
	s.write(a, text("two"))
	s.write(b, "")
	s.write("negative-cases/new.md", text("new"))
	c.want(Push, "behind "+a, "behind negative-cases/new.md", "behind "+b)
	c.want(Pull, "updated "+a, "created negative-cases/new.md", "deleted "+b)
	c.forget()
	c.write(a, text("of unknown age"))
	c.want(Push, "conflict "+a)
}

func TestAnOldCopyPutBackIsAConflict(t *testing.T) {
	s, c := synced(t)
	s.write(a, text("two"))
	c.want(Pull, "updated "+a)
	c.write(a, text("one"))
	c.want(Push, "conflict "+a)
	c.want(Pull, "conflict "+a)
}

func TestALostFolderOrServerIsNoDeletion(t *testing.T) {
	s, c := synced(t)
	c.write("", "")
	c.want(Push, "behind "+a)
	c.want(Pull, "created "+a)
	s.Service = newServer(t).Service
	c.want(Pull, "ahead "+a)
	s.write(a, text("unrelated"))
	c.want(Pull, "conflict "+a)
}

func TestEachServerAndNamespaceHasABaseOfItsOwn(t *testing.T) {
	s, c := synced(t)
	c.write(a, "")
	elsewhere := c
	elsewhere.Server = "other:7420"
	elsewhere.want(Push, "behind "+a)
	s.namespace, c.Namespace = "other", "other"
	s.write(a, text("one"))
	c.want(Push, "behind "+a)
}

func TestADryRunWritesNothing(t *testing.T) {
	s := newServer(t)
	c := s.clone()
	c.DryRun = true
	s.write(a, text("one"))
	c.write(b, text("two"))
	c.want(Push, "behind "+a, "created "+b)
	c.want(Pull, "created "+a, "ahead "+b)
	if _, err := os.Stat(c.StateDir); err == nil || c.read(a) != "" || s.read(b) != "" {
		t.Error("something was written")
	}
}

func TestALoopAmendsItsCaseDuringAPush(t *testing.T) {
	s := newServer(t)
	lesson := &servicev1.SaveRequest{Namespace: s.namespace, LoopId: "1", Key: "k", Lesson: &eventsv1.Lesson{Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: "Interim"}}
	saved, err := s.Save(t.Context(), lesson)
	must(t, err)
	file, c := saved.GetCase().GetFile(), s.clone()
	c.want(Pull, "created "+file)
	c.write(file, c.read(file)+"- Do: ask finance\n")
	lesson.AmendSha256, lesson.Lesson.Title = saved.GetCase().GetSha256(), "Final"
	s.meanwhile = func() error {
		_, err := s.Save(t.Context(), lesson)
		return err
	}
	theirs, _ := os.ReadFile(c.want(Push, "conflict "+file)[0].Copy)
	wantText(t, string(theirs), s.read(file))
	// The loop's repeated Compress leaves the person's version alone.
	c.forcing(file).want(Push, "updated "+file)
	must(t, s.meanwhile())
	wantText(t, s.read(file), c.read(file))
}

func TestAnEditDuringAPullIsKept(t *testing.T) {
	for _, remote := range []string{text("two"), ""} {
		s, c := synced(t)
		s.write(a, remote)
		s.meanwhile = func() error {
			c.write(a, text("mine"))
			return nil
		}
		c.want(Pull, "skipped "+a)
		c.want(Pull, "conflict "+a)
		wantText(t, c.read(a), text("mine"))
	}
}

func TestAnInterruptedPushIsFinishedByTheNext(t *testing.T) {
	s, c := synced(t)
	c.write(b, c.read(a))
	c.write(a, "")
	s.loseAnswers = true
	if _, err := Push(t.Context(), c.Config); !errors.Is(err, errCut) || s.read(a) == "" || s.read(b) == "" {
		t.Fatalf("got %v, with %q and %q on the server", err, s.read(a), s.read(b))
	}
	s.loseAnswers = false
	c.want(Push, "deleted "+a)
	c.write(b, text("two"))
	c.want(Push, "updated "+b)
}

func TestADamagedBaseIsAMissingOne(t *testing.T) {
	_, c := synced(t)
	bases, err := filepath.Glob(filepath.Join(c.StateDir, "*", "base.json"))
	must(t, err)
	must(t, os.WriteFile(bases[0], []byte(`{"neg`), 0o600))
	warnings := 0
	c.Warn = func(string) { warnings++ }
	c.write(a, "")
	c.want(Push, "behind "+a)
	c.want(Pull, "created "+a)
	if warnings != 1 {
		t.Errorf("got %d warnings", warnings)
	}
}
