package embedding

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	maxAnswerBytes = 64 << 20
	maxComplaint   = 200
	// maxDimension lets a batch fit in one of NATS's messages.
	maxDimension = 16000
)

// refusedError says that a request may pass if it is smaller.
type refusedError struct{ error }

// oversize is how llama.cpp and Ollama word a refusal that they give status 500.
var oversize = regexp.MustCompile(`(?i)too (large|long|many)|context (length|size|window)|exceed`)

// request embeds texts in one call. Its errors name the cause and the remedy.
func (m *Model) request(ctx context.Context, texts []string, retries int) (vectors []*vector, err error) {
	ctx, span := m.config.Tracer.Start(ctx, telemetry.Embeddings+" "+m.config.Model, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		telemetry.Operation.String(telemetry.Embeddings), telemetry.Provider.String("openai"), telemetry.Model.String(m.config.Model),
		attribute.Int("agentloop.embeddings.texts", len(texts)),
	), trace.WithAttributes(telemetry.LoopOf(ctx)...))
	defer func() {
		if err != nil {
			span.SetStatus(codes.Error, "")
			span.SetAttributes(attribute.String("error.type", "fault"))
		}
		span.End()
	}()
	ctx, cancel := context.WithTimeout(ctx, m.timeout)
	defer cancel()
	// The SDK's own decoding takes longer over a thousand numbers than a local model takes to make them.
	var response *http.Response
	_, err = m.service.New(ctx, openai.EmbeddingNewParams{
		Model: m.config.Model, Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts}, EncodingFormat: openai.EmbeddingNewParamsEncodingFormatFloat,
	}, option.WithResponseBodyInto(&response), option.WithMaxRetries(retries))
	var body []byte
	if response != nil {
		defer response.Body.Close()
		var readErr error
		body, readErr = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
		if response.StatusCode >= http.StatusBadRequest {
			return nil, m.complaint(response.StatusCode, body)
		}
		err = cmp.Or(err, readErr)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, m.tooSlow(m.timeout)
	} else if err != nil {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		return nil, fmt.Errorf("%s cannot be reached (%w); start it, or correct embeddings.base_url", m.address, err)
	}
	vectors, tokens := decode(body, len(texts))
	if vectors == nil {
		return nil, fmt.Errorf("%s does not answer with one vector for each text; make embeddings.base_url an OpenAI-compatible address, like http://localhost:11434/v1", m.address)
	}
	// Not gen_ai.usage.input_tokens, whose sum over a trace is the loop's own count.
	span.SetAttributes(attribute.Int("gen_ai.embeddings.dimension.count", len(vectors[0].values)), attribute.Int64("agentloop.embeddings.tokens", tokens))
	return vectors, nil
}

func (m *Model) tooSlow(waited time.Duration) error {
	return fmt.Errorf("%s gave no answer within %s; see that it is running and not overloaded", m.address, waited)
}

func (m *Model) complaint(status int, body []byte) error {
	said := telemetry.Cut(m.masker.Text(strings.Join(strings.Fields(strings.ToValidUTF8(string(body), "")), " ")), maxComplaint)
	switch err := fmt.Errorf("%s answered %d %s; check embeddings.model, embeddings.base_url and the server's log", m.address, status, said); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%s answered %d; put a key that it accepts in %s", m.address, status, m.config.KeyVariable)
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity,
		status == http.StatusInternalServerError && oversize.Match(body):
		return refusedError{err}
	default:
		return err
	}
}

// decode returns no vectors unless there are n, all of one length.
func decode(body []byte, n int) (vectors []*vector, tokens int64) {
	type datum struct {
		Index     int
		Embedding []float64
	}
	var answer struct {
		Data  []datum
		Usage struct {
			Tokens int64 `json:"prompt_tokens"`
		}
	}
	if json.Unmarshal(body, &answer) != nil || len(answer.Data) != n {
		return nil, 0
	}
	// Some servers give no indexes, and others no order.
	slices.SortStableFunc(answer.Data, func(a, b datum) int { return cmp.Compare(a.Index, b.Index) })
	for _, each := range answer.Data {
		if len(each.Embedding) == 0 || len(each.Embedding) > maxDimension || len(each.Embedding) != len(answer.Data[0].Embedding) {
			return nil, 0
		}
		vectors = append(vectors, quantize(each.Embedding))
	}
	return vectors, answer.Usage.Tokens
}
