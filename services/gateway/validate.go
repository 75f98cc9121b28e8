package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

const (
	maxLabels     = 64
	maxLabelKey   = 128
	maxLabelValue = 1024
	maxNameBytes  = 4096
	maxTextBytes  = 1 << 20
	maxQueries    = 100_000
)

// checked refuses a malformed request before the gateway acts on it.
type checked struct{ *gateway }

func (c checked) Resume(ctx context.Context, request *servicev1.ResumeRequest) (*servicev1.ResumeResponse, error) {
	if err := checkFields(request); err != nil {
		return nil, err
	}
	return c.gateway.Resume(ctx, request)
}

func (c checked) Approve(ctx context.Context, request *servicev1.ApproveRequest) (*servicev1.ApproveResponse, error) {
	if err := c.checkVerdict(ctx, request); err != nil {
		return nil, err
	}
	return c.gateway.Approve(ctx, request)
}

func (c checked) Reject(ctx context.Context, request *servicev1.RejectRequest) (*servicev1.RejectResponse, error) {
	if err := c.checkVerdict(ctx, request); err != nil {
		return nil, err
	}
	return c.gateway.Reject(ctx, request)
}

func (c checked) Cancel(ctx context.Context, request *servicev1.CancelRequest) (*servicev1.CancelResponse, error) {
	if err := checkFields(request); err != nil {
		return nil, err
	}
	return c.gateway.Cancel(ctx, request)
}

func (c checked) GetFiles(ctx context.Context, request *servicev1.GetFilesRequest) (*servicev1.GetFilesResponse, error) {
	if err := checkFields(request); err != nil {
		return nil, err
	}
	return c.gateway.GetFiles(ctx, request)
}

func (c checked) SearchCases(ctx context.Context, request *servicev1.SearchCasesRequest) (*servicev1.SearchCasesResponse, error) {
	if err := checkFields(request); err != nil {
		return nil, err
	}
	if len(request.GetQueries()) > maxQueries {
		return nil, rpc.BadField("queries", "there are over %d; send them in several calls", maxQueries)
	}
	return c.gateway.SearchCases(ctx, request)
}

type signedVerdict interface {
	message
	verdict
	GetDigest() string
}

func (g *gateway) checkVerdict(ctx context.Context, request signedVerdict) error {
	if request.GetStage() == "" {
		return rpc.BadField("stage", "name the stage whose work waits")
	}
	if err := checkFields(request); err != nil || request.GetDigest() != "" {
		return err
	}
	// A stage with no work has no digest to give, and the state machine says so better.
	_, state, err := g.load(ctx, request)
	if err != nil {
		return err
	}
	if stage := state.Stage(request.GetStage()); stage != nil && stage.Digest != "" {
		return rpc.BadField("digest", "give the stage's digest, as the loop shows it, so that the verdict holds for the work that you saw")
	}
	return nil
}

// checkString knows a request's own strings by their names.
func checkString(field, text string) error {
	switch field {
	case "pool":
		if err := wellformed.CheckPool(text); err != nil {
			return rpc.BadField(field, "%v", err)
		}
	case "by", "project", "stage", "digest", "language", "pipeline", "pipeline_file", "planner", "distiller":
		return checkLength(field, text, maxNameBytes)
	case "feedback", "reason":
		return checkLength(field, text, maxTextBytes)
	}
	return nil
}

func checkLength(field, text string, limit int64) error {
	if int64(len(text)) > limit {
		return rpc.BadField(field, "it is %d bytes, over the limit of %d; shorten it", len(text), limit)
	}
	return nil
}

func checkLabels(labels map[string]string) error {
	if len(labels) > maxLabels {
		return rpc.BadField("labels", "there are %d, over the limit of %d; keep fewer", len(labels), maxLabels)
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if strings.TrimSpace(key) == "" || len(key) > maxLabelKey || strings.Contains(key, "=") || strings.ContainsFunc(key, unicode.IsControl) {
			return rpc.BadField("labels", "%.40q is not usable as a key; use 1 to %d bytes of text on one line, without =", key, maxLabelKey)
		}
		if err := checkLength(keyed("labels", key), labels[key], maxLabelValue); err != nil {
			return err
		}
	}
	return nil
}

func keyed(field, key string) string {
	return fmt.Sprintf("%s[%.80q]", field, key)
}
