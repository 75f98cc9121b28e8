package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	rpcstatus "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const jsonType = "application/json"

// codec writes each message as one line of snake_case JSON, and reads strictly.
type codec struct{}

func (codec) ContentType(any) string       { return jsonType }
func (codec) StreamContentType(any) string { return "application/x-ndjson" }
func (codec) Delimiter() []byte            { return nil }

// Marshal takes an answer, or what the routes wrap a stream's message or error in.
func (codec) Marshal(value any) ([]byte, error) {
	switch value := value.(type) {
	case proto.Message:
		return line(value, "%s")
	case map[string]any:
		if result, ok := value["result"].(proto.Message); ok {
			return line(result, `{"result":%s}`)
		}
	case map[string]proto.Message:
		if cause, ok := value["error"].(*rpcstatus.Status); ok {
			return errorLine(status.FromProto(cause)), nil
		}
	}
	return nil, fmt.Errorf("a %T has no JSON form", value)
}

func line(message proto.Message, wrapper string) ([]byte, error) {
	text, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(message)
	if err != nil {
		return nil, err
	}
	// protojson varies its spaces on purpose.
	var compact bytes.Buffer
	err = json.Compact(&compact, fmt.Appendf(nil, wrapper, text))
	return append(compact.Bytes(), '\n'), err
}

func (codec) Unmarshal(body []byte, value any) error {
	message, ok := value.(proto.Message)
	if !ok {
		return fmt.Errorf("a %T has no JSON form", value)
	}
	if body = bytes.TrimPrefix(body, []byte("\ufeff")); len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	if bytes.HasPrefix(body, []byte("\xff\xfe")) || bytes.HasPrefix(body, []byte("\xfe\xff")) {
		return errors.New("the body is UTF-16; save it as UTF-8")
	}
	if err := protojson.Unmarshal(body, message); err != nil {
		cause := strings.TrimLeftFunc(strings.TrimPrefix(err.Error(), "proto:"), unicode.IsSpace)
		return fmt.Errorf("the body, as UTF-8 JSON: %.300s; /openapi.json describes the fields", cause)
	}
	return nil
}

func (c codec) NewDecoder(r io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(value any) error {
		body, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		return c.Unmarshal(body, value)
	})
}

func (c codec) NewEncoder(w io.Writer) runtime.Encoder {
	return runtime.EncoderFunc(func(value any) error {
		text, err := c.Marshal(value)
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	})
}
