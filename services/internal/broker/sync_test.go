package broker

import "testing"

func TestTheEmbeddedServerSyncsBeforeItAcknowledges(t *testing.T) {
	running, err := Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer running.Stop()
	if !running.server.JetStreamConfig().SyncAlways {
		t.Fatal("JetStream runs without a sync for each write")
	}
}
