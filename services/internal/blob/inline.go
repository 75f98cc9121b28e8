package blob

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// CheckInline returns ErrCorrupt if a message from outside carries bytes under
// another's hash. Caches and approvals go by the hash alone.
func CheckInline(message proto.Message) (err error) {
	Each(message, func(blob *eventsv1.Blob) {
		if unset := blob.GetSha256() == "" && blob.GetSize() == 0; err == nil && !unset && IsInline(blob) && Hash(blob.GetInline()) != blob.GetSha256() {
			err = fmt.Errorf("%w: %.200s", ErrCorrupt, pathTo(blob, message))
		}
	})
	return err
}

// pathTo is too slow to run on every request.
func pathTo(blob *eventsv1.Blob, message proto.Message) (path string) {
	_ = protorange.Range(message.ProtoReflect(), func(at protopath.Values) error {
		if inner, ok := at.Index(-1).Value.Interface().(protoreflect.Message); ok && inner.Interface() == blob {
			path = at.Path[1:].String()
		}
		return nil
	})
	return path
}

// Each gives visit every blob in a message, at any depth.
func Each(message proto.Message, visit func(*eventsv1.Blob)) {
	if blob, ok := message.(*eventsv1.Blob); ok {
		visit(blob)
		return
	}
	for field, value := range message.ProtoReflect().Range {
		switch {
		case field.IsMap() && field.MapValue().Message() != nil:
			for _, inner := range value.Map().Range {
				Each(inner.Message().Interface(), visit)
			}
		case field.IsMap() || field.Kind() != protoreflect.MessageKind:
		case field.IsList():
			for i := range value.List().Len() {
				Each(value.List().Get(i).Message().Interface(), visit)
			}
		default:
			Each(value.Message().Interface(), visit)
		}
	}
}
