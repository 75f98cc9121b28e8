//go:build k8s

package k8s

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// newImageAndBack follows docs/upgrades.md. Each way, it replaces every pod of agentloop's.
func (b bundled) newImageAndBack(t *testing.T) {
	b.underLoad(t, "upgrade", func() {
		must(t, b.tryHelm(t.Context(), "--set", "image.tag=next"))
		b.awaitOnly(t, "next")
	})
	b.underLoad(t, "rollback", func() {
		run(t, "helm", "rollback", "agentloop", "-n", b.namespace, "--wait", "--timeout", "7m")
		b.awaitOnly(t, "test")
	})
}

func (b bundled) awaitOnly(t *testing.T, tag string) {
	t.Helper()
	eventually(t, func() error {
		images := b.kubectl(t, "get", "pods", "-l", "app.kubernetes.io/component!=test", "-o", "jsonpath={.items[*].spec.containers[*].image}")
		for image := range strings.FieldsSeq(images) {
			if strings.Contains(image, "/agentloop") && !strings.HasSuffix(image, ":"+tag) {
				return fmt.Errorf("a pod still runs %s", image)
			}
		}
		return nil
	})
}

// upgradeFromAStop follows the steps for a new store format.
func (b bundled) upgradeFromAStop(t *testing.T) {
	_, err := b.submitter.try(t.Context(), "run", absolute(t, "testdata/load.yaml"), "stopped", "--detach", "--id", "stopped")
	must(t, err)
	b.kubectl(t, "delete", "deployment", "-l", "app.kubernetes.io/instance=agentloop", "--cascade=foreground")
	if left := b.pods(t, "gateway", ".metadata.name"); len(left) > 0 {
		t.Fatalf("the gateways %v outlived their Deployment", left)
	}
	b.helm(t, "--set", "image.tag=next")
	b.submitter.awaitCompleted(t, []string{"stopped"})
}

func (b bundled) restartNATS(t *testing.T) {
	b.underLoad(t, "nats", func() {
		b.kubectl(t, "rollout", "restart", "statefulset/agentloop-nats")
		b.kubectl(t, "rollout", "status", "statefulset/agentloop-nats", "--timeout", "7m")
	})
}

// underLoad submits loops before, during and after disturb. Every one that was accepted must complete.
func (b bundled) underLoad(t *testing.T, prefix string, disturb func()) {
	t.Helper()
	const maxLoops, margin = 1000, 10 * time.Second
	pipeline := absolute(t, "testdata/load.yaml")
	var accepted []string
	var refused int
	var slowest time.Duration
	var load sync.WaitGroup
	submitting, stop := context.WithCancel(t.Context())
	defer load.Wait()
	defer stop()
	load.Go(func() {
		for i, tick := 0, time.Tick(500*time.Millisecond); i < maxLoops && submitting.Err() == nil; i++ {
			id, began := fmt.Sprintf("%s-%d", prefix, i), time.Now()
			if _, err := b.submitter.try(t.Context(), "run", pipeline, id, "--detach", "--id", id); err != nil {
				refused++
				t.Log(err)
			} else {
				accepted = append(accepted, id)
			}
			slowest = max(slowest, time.Since(began))
			<-tick
		}
	})
	// This command follows one loop, whose agent runs all through the restart.
	var followed error
	load.Go(func() {
		_, followed = b.submitter.try(t.Context(), "run", absolute(t, "testdata/long.yaml"), prefix, "--id", prefix+"-long")
	})

	time.Sleep(margin)
	began, pods := time.Now(), b.kubectl(t, "get", "pods", "-o", "jsonpath={.items[*].metadata.uid}")
	disturb()
	took := time.Since(began)
	time.Sleep(margin)
	stop()
	load.Wait()

	must(t, followed)
	replaced, now := 0, b.kubectl(t, "get", "pods", "-o", "jsonpath={.items[*].metadata.uid}")
	for pod := range strings.FieldsSeq(pods) {
		if !strings.Contains(now, pod) {
			replaced++
		}
	}
	if replaced == 0 || len(accepted) <= refused {
		t.Fatalf("%d pods were replaced, %d loops accepted and %d refused", replaced, len(accepted), refused)
	}
	b.submitter.awaitCompleted(t, accepted)
	t.Logf("%d pods were replaced in %s; %d loops were accepted and %d refused; the slowest submission took %s",
		replaced, took.Round(time.Second), len(accepted), refused, slowest.Round(100*time.Millisecond))
}

// awaitCompleted also insists that no fault of the infrastructure cost a loop a retry.
func (c client) awaitCompleted(t *testing.T, ids []string) {
	t.Helper()
	for _, id := range ids {
		var state struct {
			Status  string
			Metrics struct {
				Cycles int `json:"total_cycles"`
			}
			Escalation, Waiting any
		}
		eventually(t, func() error {
			err := c.json(t.Context(), &state, "status", id)
			if err == nil && state.Status == "running" {
				err = fmt.Errorf("loop %s still waits: %v", id, state.Waiting)
			}
			return err
		})
		if state.Status != "completed" || state.Metrics.Cycles != 1 {
			t.Errorf("loop %s ended as %+v", id, state)
		}
	}
}
