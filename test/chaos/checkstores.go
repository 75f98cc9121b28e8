package main

import (
	"regexp"
	"slices"

	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func (c *checker) checkArtifacts() {
	for name, actual := range c.objects {
		if actual != name {
			c.fail("the stored artifact %.12s does not match its hash", name)
		}
	}
	for id, events := range c.events {
		for _, event := range events {
			for _, blob := range blobsIn(event) {
				if _, stored := c.objects[blob.GetSha256()]; int64(len(blob.GetInline())) != blob.GetSize() && !stored {
					c.fail("event %d of %s names the artifact %.12s, which is not stored", event.GetSeq(), id, blob.GetSha256())
				} else if len(blob.GetInline()) > 0 && hash(blob.GetInline()) != blob.GetSha256() {
					c.fail("event %d of %s holds an artifact that does not match its hash", event.GetSeq(), id)
				}
			}
		}
	}
}

func blobsIn(event *eventsv1.Event) (blobs []*eventsv1.Blob) {
	// It returns only the visitor's errors.
	_ = protorange.Range(event.ProtoReflect(), func(path protopath.Values) error {
		if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if blob, ok := message.Interface().(*eventsv1.Blob); ok {
				blobs = append(blobs, blob)
			}
		}
		return nil
	})
	return blobs
}

var (
	lessonMark = regexp.MustCompile("(?m)^# .*`(lesson_\\w+)`")
	caseNumber = regexp.MustCompile(`^.*/CASE-\d+`)
	caseKey    = regexp.MustCompile(`(?m)^- \*\*Source:\*\*.*\(lesson ([^,)]+)`)
)

func (c *checker) checkCases() {
	// A lesson, a number and a key may each be in one file.
	holders := map[string][]string{}
	for file, versions := range c.cases {
		text := versions[len(versions)-1]
		if lesson := lessonMark.FindStringSubmatch(text); lesson != nil {
			holders[lesson[1]] = append(holders[lesson[1]], file)
		}
		if key := caseKey.FindStringSubmatch(text); key != nil {
			holders["key "+key[1]] = append(holders["key "+key[1]], file)
		} else {
			c.fail("the case %s is empty or has no key", file)
		}
		holders[caseNumber.FindString(file)] = append(holders[caseNumber.FindString(file)], file)
	}
	for what, files := range holders {
		if len(files) > 1 {
			c.fail("%s is doubled, in %q", what, files)
		}
	}
	saved := c.checkSaved()
	offered := map[string]bool{}
	for name, run := range c.counted {
		offered[run.Lesson] = true
		if run.Lesson != "" && !slices.ContainsFunc(holders[run.Lesson], func(file string) bool { return slices.Contains(saved[file], name.Loop) }) {
			c.fail("%s of %s is lost", run.Lesson, name.Loop)
		}
	}
	for file, versions := range c.cases {
		if lesson := lessonMark.FindStringSubmatch(versions[len(versions)-1]); lesson != nil && !offered[lesson[1]] {
			c.fail("the case %s comes from a run that did not count", file)
		} else if len(saved[file]) == 0 {
			c.fail("the case %s was saved by no loop", file)
		}
	}
}

// checkSaved holds the log's word against the stored cases, and returns the loops that saved each.
func (c *checker) checkSaved() map[string][]string {
	loops := map[string][]string{}
	for id, events := range c.events {
		for _, event := range events {
			for _, saved := range event.GetCompressed().GetCases() {
				loops[saved.GetFile()] = append(loops[saved.GetFile()], id)
				if !slices.ContainsFunc(c.cases[saved.GetFile()], func(text string) bool {
					return saved.GetSha256() == "" || hash([]byte(text)) == saved.GetSha256()
				}) {
					c.fail("%s saved the case %s, which is not stored as it was written", id, saved.GetFile())
				}
			}
		}
	}
	return loops
}

func (c *checker) checkPools() {
	crowds := map[string]int{}
	for _, run := range c.ledger {
		pool := c.orders[run.Loop].Pool
		crowds[pool] = max(crowds[pool], run.Crowd)
	}
	for pool, held := range c.held {
		if held > 0 {
			c.fail("the pool %s still holds %d tasks", pool, held)
		}
		if crowds[pool] < poolSlots {
			c.fail("the pool %s ran only %d of %d tasks at once", pool, crowds[pool], poolSlots)
		}
	}
}
