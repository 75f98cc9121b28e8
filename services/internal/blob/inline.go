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
func CheckInline(message proto.Message) error {
	return protorange.Range(message.ProtoReflect(), func(at protopath.Values) error {
		inner, _ := at.Index(-1).Value.Interface().(protoreflect.Message)
		if inner == nil {
			return nil
		}
		blob, _ := inner.Interface().(*eventsv1.Blob)
		if unset := blob.GetSha256() == "" && blob.GetSize() == 0; !unset && isInline(blob) && Hash(blob.GetInline()) != blob.GetSha256() {
			return fmt.Errorf("%w: %.200s", ErrCorrupt, at.Path[1:])
		}
		return nil
	})
}
