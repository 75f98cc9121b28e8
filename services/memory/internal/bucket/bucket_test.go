package bucket_test

import (
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

func TestAFrozenReplicaNeitherBlocksNorBreaksTheOthers(t *testing.T) {
	js := natstest.JetStream(t)
	frozen, other := open(js, "a", 1), open(js, "a", 1)
	for i := range 2 {
		unlock, err := frozen.Lock(t.Context())
		must(t, err)
		revision := list(t, frozen).Revision
		must(t, create(t, other, fmt.Sprintf("negative-cases/%d.md", i), "first"))
		wantError(t, frozen.Create(t.Context(), revision, file, []byte("late")), library.ErrStale)
		// A read by another goroutine does not make the old decision good.
		list(t, frozen)
		wantError(t, frozen.Create(t.Context(), revision, file, []byte("late")), library.ErrStale)
		unlock()
	}
	if got := names(t, other); len(got) != 2 {
		t.Errorf("got %q", got)
	}
}

func TestReadingMakesNothingAndCostsOneRequest(t *testing.T) {
	js := natstest.JetStream(t)
	must(t, create(t, open(js, "a", 1), file, "# Case: Lost a cent"))
	for namespace, want := range map[string]int{"a": 1, "b": 0} {
		cases := library.New(open(js, namespace, 1))
		first, err := cases.View(t.Context())
		must(t, err)
		before := js.Conn().Stats().OutMsgs
		second, err := cases.View(t.Context())
		if sent := js.Conn().Stats().OutMsgs - before; err != nil || sent != 1 || first != second || len(second.Cases()) != want {
			t.Errorf("namespace %s: %d requests gave %v, %v", namespace, sent, second.Cases(), err)
		}
	}
	if account, err := js.AccountInfo(t.Context()); err != nil || account.Streams != 1 || account.Consumers != 0 {
		t.Errorf("got %+v, %v", account, err)
	}
}

func TestAFileRemembersItsVersionsUnderAnySpelling(t *testing.T) {
	js := natstest.JetStream(t)
	s := open(js, "a", 1)
	one, two := blob.Hash([]byte("one")), blob.Hash([]byte("two"))
	for _, step := range []struct{ name, content, expected, wantName string }{
		{"negative-cases/Café.md", "one", "", "negative-cases/Café.md"},
		{"negative-cases/cafe\u0301.MD", "two", one, "negative-cases/Café.md"},
		{"negative-cases/café.md", "two", one, "negative-cases/Café.md"},
		{"negative-cases/café.md", "", two, "negative-cases/Café.md"},
		{"negative-cases/CAFÉ.md", "one", "", "negative-cases/CAFÉ.md"},
	} {
		if got, err := s.Put(t.Context(), step.name, []byte(step.content), step.expected); err != nil || got.Name != step.wantName {
			t.Fatalf("%v gave %v, %v", step, got, err)
		}
		if got := names(t, s); len(got) != min(1, len(step.content)) {
			t.Errorf("%v left %q", step, got)
		}
	}
	files, err := open(js, "a", 1).Files(t.Context())
	if err != nil || len(files) != 1 || !slices.Equal(files[0].Hashes, []string{one, two, "", one}) {
		t.Errorf("got %v, %v", files, err)
	}
}

func TestAMirrorNoticesThatTheStreamBeganAgain(t *testing.T) {
	js := natstest.JetStream(t)
	for length := range 4 {
		namespace := fmt.Sprint("n", length)
		s := open(js, namespace, 1)
		must(t, create(t, s, "negative-cases/old-1.md", "old"))
		must(t, create(t, s, "negative-cases/old-2.md", "old"))
		list(t, s)
		must(t, js.DeleteStream(t.Context(), "cases-"+namespace))
		var want []string
		for i := range length {
			want = append(want, fmt.Sprintf("negative-cases/new-%d.md", i))
			must(t, create(t, open(js, namespace, 1), want[i], "new"))
		}
		if got := names(t, s); !slices.Equal(got, want) {
			t.Errorf("got %q; want %q", got, want)
		}
		must(t, create(t, s, file, "more"))
	}
}

func TestASaveRidesOutARestartOfNATS(t *testing.T) {
	options := server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir()}
	start := func() *server.Server {
		node, err := server.NewServer(options.Clone())
		must(t, err)
		node.Start()
		t.Cleanup(node.Shutdown)
		if !node.ReadyForConnections(time.Minute) {
			t.Fatal("NATS did not start")
		}
		options.Port = node.Addr().(*net.TCPAddr).Port
		return node
	}
	node := start()
	conn, err := nats.Connect(node.ClientURL(), nats.MaxReconnects(-1), nats.ReconnectWait(10*time.Millisecond))
	must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(t, err)
	s := open(js, "a", 1)
	cases := library.New(s)
	_, err = cases.Save(t.Context(), lesson("1", "Before"), time.Now())
	must(t, err)
	before := list(t, s).Revision
	node.Shutdown()
	node.WaitForShutdown()
	saved := make(chan error)
	go func() {
		_, err := cases.Save(t.Context(), lesson("2", "During"), time.Now())
		saved <- err
	}()
	start()
	must(t, <-saved)
	if after := list(t, s).Revision; after != before+1 {
		t.Errorf("the revision went from %d to %d: the stream was read anew", before, after)
	}
	if got := names(t, s); !slices.Equal(got, []string{"negative-cases/CASE-001-before.md", "negative-cases/CASE-002-during.md"}) {
		t.Errorf("got %q", got)
	}
}
