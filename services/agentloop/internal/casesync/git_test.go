package casesync

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFreshClonePushesWhatItsCommitsChanged(t *testing.T) {
	for name, test := range map[string]struct {
		server, commits []string
		want            string
	}{
		"an edit":                               {[]string{"1"}, []string{"1", "2", "3"}, "updated"},
		"an edit of a lesson pulled late":       {[]string{"1", "2"}, []string{"2", "3"}, "updated"},
		"a revert":                              {[]string{"1", "2"}, []string{"1", "2", "1"}, "updated"},
		"an old commit":                         {[]string{"1", "2", "3"}, []string{"1", "2"}, "behind"},
		"an old commit, after a revert":         {[]string{"1", "2", "1"}, []string{"1", "2"}, "behind"},
		"an old revert":                         {[]string{"1", "2", "1", "2"}, []string{"1", "2", "1"}, "behind"},
		"an edit that missed the server's":      {[]string{"1", "2"}, []string{"1", "3"}, "conflict"},
		"an edit that missed the server's undo": {[]string{"2", "1"}, []string{"1", "2", "3"}, "conflict"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServer(t)
			c := s.clone()
			for _, version := range test.server {
				s.write(a, text("version "+version))
			}
			for _, version := range test.commits {
				c.commit(a, "# Case: version "+version+"\r\n")
			}
			c.want(Push, test.want+" "+a)
		})
	}
}

func TestAProjectInASubfolderFindsItsCommits(t *testing.T) {
	s := newServer(t)
	top := s.clone()
	top.MemoryDir = "shop/.loop-memory"
	const file = "negative-cases/丸め 誤差.md"
	s.write(file, text("one"))
	top.commit(b, text("other"))
	top.commit(file, text("one"))
	top.git("checkout", "-qb", "edit")
	top.commit(file, text("two"))
	top.git("checkout", "-q", "main")
	top.git("merge", "-q", "--no-ff", "-m", "Merge", "edit")
	c := s.clone()
	c.ProjectDir = filepath.Join(top.ProjectDir, "shop")
	c.want(Push, "updated "+file, "created "+b)
}

func TestAnotherBranchNeitherDeletesNorOverwrites(t *testing.T) {
	s, c := synced(t)
	c.commit(a, c.read(a))
	c.git("branch", "old")
	s.write(a, text("two"))
	s.write(b, text("new"))
	c.want(Pull, "updated "+a, "created "+b)
	c.commit(a, c.read(a))
	c.git("checkout", "-q", "old")
	c.want(Push, "behind "+a, "behind "+b)
	c.write(a, text("an edit of one"))
	c.want(Push, "conflict "+a, "behind "+b)
	c.git("checkout", "-qf", "main")
	must(t, os.Remove(c.path(b)))
	c.want(Push, "deleted "+b)
}

func TestAStashIsNoDeletion(t *testing.T) {
	s, c := synced(t)
	c.commit(a, c.read(a))
	s.write(b, text("new"))
	c.want(Pull, "created "+b)
	c.git("stash", "push", "-qu", c.MemoryDir)
	c.want(Push, "behind "+b)
}

func TestAnUncommittedOldCopyIsNoRevert(t *testing.T) {
	s, c := synced(t)
	c.commit(a, c.read(a))
	c.commit(a, text("two"))
	c.want(Push, "updated "+a)
	c.write(a, text("one"))
	c.want(Push, "conflict "+a)
	wantText(t, s.read(a), text("two"))
}
