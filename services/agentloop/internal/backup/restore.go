package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/spool"
)

// batchBytes of records go in one call.
const batchBytes = 1 << 20

// Report says what a restore did.
type Report struct {
	// Loops and Cases count those that were added, and Known those of either that were there already.
	Loops int `json:"loops"`
	Cases int `json:"cases"`
	Known int `json:"known"`
	// Running and Escalated count the backup's loops that are unfinished now.
	Running   int `json:"running"`
	Escalated int `json:"escalated"`
	// Refused names what was left out, with the cause and the remedy.
	Refused []string `json:"refused"`
}

// Restore adds a backup to a namespace, and changes nothing that is there. Run
// again, it does what is left. Loops come last, since they start at once.
func (n Namespace) Restore(ctx context.Context, from *Archive, by string) (Report, error) {
	report := Report{Refused: []string{}}
	for _, entry := range from.artifacts {
		content, err := spool.Fill(func(to io.Writer) error { return copyArtifact(to, entry) })
		if err == nil {
			_, err = n.Blobs.Put(ctx, content)
			_ = content.Close() // it was only read
		}
		if err != nil {
			return report, fmt.Errorf("restoring %s: %w", entry.Name, err)
		}
	}
	for _, entry := range from.cases {
		content, err := from.read(entry.Name)
		if err != nil {
			return report, err
		}
		file := strings.TrimPrefix(entry.Name, casesPrefix)
		added, err := n.Cases.Add(ctx, file, content)
		if refusal, refused := errors.AsType[refusalError](err); refused {
			report.Refused = append(report.Refused, fmt.Sprintf("the case %s: %s", file, refusal))
		} else if err != nil {
			return report, err
		} else {
			report.count(&report.Cases, added)
		}
	}
	request, size := &servicev1.ImportRequest{By: by}, 0
	flush := func() error {
		response, err := n.History.Import(ctx, request)
		request.Records, size = nil, 0
		report.note(response.GetLoops())
		return err
	}
	// Encoded parts that are laid end to end decode as one history.
	var parts []byte
	err := from.eachRecord(func(record *servicev1.Record) (err error) {
		if history := cmp.Or(record.GetPart(), record.GetLoop()); record.GetPart() != nil || len(parts) > 0 {
			if parts, err = (proto.MarshalOptions{Deterministic: true}).MarshalAppend(parts, history); err != nil || record.GetLoop() == nil {
				return err
			}
			if history.Spilled, err = n.Blobs.PutBytes(ctx, parts); err != nil {
				return fmt.Errorf("restoring the loop %.200q: %w", history.GetId(), err)
			}
			history.Events, size, parts = nil, size+len(parts), nil
		}
		if request.Records, size = append(request.Records, record), size+proto.Size(record); size < batchBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	return report, err
}

func (r *Report) count(added *int, isNew bool) {
	if isNew {
		*added++
	} else {
		r.Known++
	}
}

func (r *Report) note(loops []*servicev1.ImportedLoop) {
	for _, each := range loops {
		if each.GetRefusal() != "" {
			r.Refused = append(r.Refused, fmt.Sprintf("the loop %.200q: %s", each.GetId(), each.GetRefusal()))
			continue
		}
		if r.count(&r.Loops, each.GetAdded()); each.GetStatus() == eventsv1.Status_STATUS_RUNNING {
			r.Running++
		} else if each.GetStatus() == eventsv1.Status_STATUS_ESCALATED {
			r.Escalated++
		}
	}
}
