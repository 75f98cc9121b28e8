package gateway

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

type message = protoreflect.ProtoMessage

// checkFields applies the rules that hold wherever a type appears: no number is
// negative, no enum unknown, and agents are ones that a pipeline file could hold.
func checkFields(request message) error {
	return checkMessage("", request.ProtoReflect())
}

func checkMessage(path string, m protoreflect.Message) error {
	if problem := problemOf(m.Interface()); problem != nil {
		return rpc.BadField(path, "%v", problem)
	}
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); m.Has(field) {
			if err := checkField(strings.TrimPrefix(path+"."+field.TextName(), "."), field, m.Get(field)); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkField(path string, field protoreflect.FieldDescriptor, value protoreflect.Value) (err error) {
	switch {
	case field.IsMap():
		var keys []protoreflect.MapKey
		for key := range value.Map().Range {
			keys = append(keys, key)
		}
		slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
		for i := 0; i < len(keys) && err == nil; i++ {
			err = checkValue(keyed(path, keys[i].String()), field.MapValue(), value.Map().Get(keys[i]))
		}
	case field.IsList():
		for i := 0; i < value.List().Len() && err == nil; i++ {
			err = checkValue(fmt.Sprintf("%s[%d]", path, i), field, value.List().Get(i))
		}
	default:
		err = checkValue(path, field, value)
	}
	return err
}

func checkValue(path string, field protoreflect.FieldDescriptor, value protoreflect.Value) error {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		return checkMessage(path, v)
	case string:
		return checkString(path, v)
	case protoreflect.EnumNumber:
		if values := field.Enum().Values(); v == 0 || values.ByNumber(v) == nil {
			var known []string
			for i := 1; i < values.Len(); i++ {
				known = append(known, string(values.Get(i).Name()))
			}
			return rpc.BadField(path, "the value %d is not usable; use one of %s", v, strings.Join(known, ", "))
		}
	case int32, int64:
		if value.Int() < 0 {
			return rpc.BadField(path, "%d is negative; use 0 or more", v)
		}
	case float64:
		if v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
			return rpc.BadField(path, "%v is not usable; use a finite number, 0 or more", v)
		}
	}
	return nil
}

func problemOf(m message) error {
	switch m := m.(type) {
	case *eventsv1.Agent:
		return agentkind.Check(m)
	case *eventsv1.Environment:
		return pipeline.CheckEnvironment(m)
	case *eventsv1.Blob:
		return problemOfBlob(m)
	case *durationpb.Duration:
		if m.CheckValid() != nil || m.AsDuration() < 0 || m.AsDuration() == math.MaxInt64 {
			return fmt.Errorf(`%d seconds and %d nanoseconds is not usable; give a duration from "0s" to 290 years`, m.GetSeconds(), m.GetNanos())
		}
	case *timestamppb.Timestamp:
		if m.CheckValid() != nil || m.GetSeconds() < 0 {
			return fmt.Errorf("%d seconds and %d nanoseconds is not usable; give a time from 1970 to 9999", m.GetSeconds(), m.GetNanos())
		}
	}
	return nil
}

func problemOfBlob(named *eventsv1.Blob) error {
	switch inline := named.GetInline(); {
	case !blob.IsHash(named.GetSha256()):
		return fmt.Errorf("its sha256 %.70q is not a SHA-256 in lower-case hex", named.GetSha256())
	case len(inline) > 0 && int64(len(inline)) != named.GetSize():
		return fmt.Errorf("its size is %d, but %d bytes are inline; send them all, or none and upload them", named.GetSize(), len(inline))
	case blob.IsInline(named) && blob.Hash(inline) != named.GetSha256():
		return fmt.Errorf("its %d inline bytes have the SHA-256 %s; correct its sha256 or its size", len(inline), blob.Hash(inline))
	}
	return nil
}
