package trigger

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
)

// Route is that of every GitHub trigger.
const Route = "POST /hooks/{namespace}/{trigger}"

// Path returns where GitHub is to send a trigger's deliveries.
func Path(namespace, name string) string { return "/hooks/" + namespace + "/" + name }

// GitHub waits ten seconds for an answer.
const answerTime = 9 * time.Second

var headerWord = regexp.MustCompile(`^[!-~]{1,200}$`)

type answer struct {
	Status   string `json:"status"`
	Delivery string `json:"delivery,omitempty"`
	Message  string `json:"message,omitempty"`
}

// ServeHTTP stores a signed delivery, and answers before its loop starts.
func (t Triggers) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(answerTime)) // our server supports it
	code, body := t.receive(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) //nolint:errchkjson // the client has gone
}

func refuse(code int, format string, args ...any) (int, answer) {
	return code, answer{Status: "refused", Message: fmt.Sprintf(format, args...)}
}

func (t Triggers) receive(r *http.Request) (int, answer) {
	ctx, cancel := context.WithTimeout(r.Context(), answerTime)
	defer cancel()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxPayload+1))
	if err != nil {
		return refuse(http.StatusBadRequest, "the body could not be read: %v", err)
	} else if len(body) > maxPayload {
		return refuse(http.StatusRequestEntityTooLarge, "the body is over %d bytes; subscribe the webhook to smaller events", maxPayload)
	}
	// A stranger learns nothing of which triggers exist.
	namespace := r.PathValue("namespace")
	trigger := t.find(namespace, r.PathValue("trigger"))
	if trigger == nil || !slices.ContainsFunc(trigger.Secrets, func(secret string) bool { return signs(secret, body, r.Header.Get("X-Hub-Signature-256")) }) {
		return refuse(http.StatusUnauthorized, "no trigger here has the secret that X-Hub-Signature-256 was made with; check the address and the webhook's secret")
	}
	delivery := &servicev1.Delivery{
		Trigger: trigger.Name, Id: r.Header.Get("X-GitHub-Delivery"), Event: r.Header.Get("X-GitHub-Event"), ReceivedAt: timestamppb.Now(), Payload: payloadOf(r, body),
	}
	if !headerWord.MatchString(delivery.GetId()) || !headerWord.MatchString(delivery.GetEvent()) {
		return refuse(http.StatusBadRequest, "X-GitHub-Delivery or X-GitHub-Event is missing; send both, each as one word of up to 200 bytes")
	}
	// One that cannot be judged is stored, to be reported as any other failure is.
	if wanted, err := wants(ctx, trigger, delivery); delivery.GetEvent() == "ping" || err == nil && !wanted {
		return http.StatusOK, answer{Status: "ignored", Delivery: delivery.GetId()}
	}
	if err := (inbox{t, namespace, trigger.Name}).put(ctx, delivery); err != nil {
		slog.ErrorContext(ctx, "a delivery could not be stored", "namespace", namespace, "trigger", trigger.Name, "delivery", delivery.GetId(), "error", err)
		return refuse(http.StatusServiceUnavailable, "the delivery could not be stored; redeliver it")
	}
	return http.StatusAccepted, answer{Status: "accepted", Delivery: delivery.GetId()}
}

func signs(secret string, body []byte, signature string) bool {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return hmac.Equal([]byte("sha256="+hex.EncodeToString(mac.Sum(nil))), []byte(signature))
}

// payloadOf also reads a form, which is what a new webhook sends unless told otherwise.
func payloadOf(r *http.Request, body []byte) []byte {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "application/x-www-form-urlencoded" && !json.Valid(body) {
		if form, err := url.ParseQuery(string(body)); err == nil && form.Has("payload") {
			return []byte(form.Get("payload"))
		}
	}
	return body
}

// inbox holds a webhook's deliveries until they are dealt with.
type inbox struct {
	Triggers
	namespace, name string
}

func (i inbox) subject() string { return "inbox." + i.namespace + "." + i.name }

func (i inbox) stream(ctx context.Context) (jetstream.Stream, error) {
	return queue.Stream(ctx, i.JetStream, jetstream.StreamConfig{Name: "inbox", Subjects: []string{"inbox.>"}, Replicas: i.Replicas, Retention: jetstream.WorkQueuePolicy})
}

// put gives a payload that has come before the ID that it had then. The signature
// does not cover the ID, so whoever saw one delivery could otherwise repeat it at will.
func (i inbox) put(ctx context.Context, delivery *servicev1.Delivery) error {
	bucket, err := i.bucket(ctx)
	if err != nil {
		return err
	}
	key := fmt.Sprintf("seen.%s.%s.%x", i.namespace, i.name, sha256.Sum256(delivery.GetPayload()))
	if _, err = bucket.Create(ctx, key, []byte(delivery.GetId())); errors.Is(err, jetstream.ErrKeyExists) {
		var first jetstream.KeyValueEntry
		if first, err = bucket.Get(ctx, key); err == nil {
			delivery.Id = string(first.Value())
		}
	}
	if err == nil {
		_, err = i.stream(ctx)
	}
	if err != nil {
		return err
	}
	body, err := proto.Marshal(delivery)
	if err == nil {
		_, err = i.JetStream.Publish(ctx, i.subject(), body)
	}
	return err
}

func (i inbox) open(ctx context.Context) (jetstream.Consumer, error) {
	stream, err := i.stream(ctx)
	if err != nil {
		return nil, err
	}
	return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: i.namespace + "_" + i.name, FilterSubject: i.subject(), AckWait: queue.Lease})
}

func (i inbox) delivery(message jetstream.Msg, about *jetstream.MsgMetadata) *servicev1.Delivery {
	delivery := &servicev1.Delivery{}
	if proto.Unmarshal(message.Data(), delivery) != nil || delivery.GetTrigger() != i.name {
		// Somebody else wrote it.
		return fromNATS(i.name, message, about)
	}
	return delivery
}
