package httpapi

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// The library keeps its parser in a global, which this option sets when applied.
func init() { runtime.SetQueryParameterParser(strictQuery{})(nil) }

// strictQuery refuses an unknown parameter, since a misspelt filter would select
// everything. It also takes labels=KEY=VALUE, and "failed" for STATUS_FAILED.
type strictQuery struct{}

func (strictQuery) Parse(request proto.Message, query url.Values, inPath *utilities.DoubleArray) error {
	fields, plain := request.ProtoReflect().Descriptor().Fields(), url.Values{}
	var known []string
	for i := range fields.Len() {
		if name := fields.Get(i).TextName(); !inPath.HasCommonPrefix([]string{name}) {
			known = append(known, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown query parameter %.60q; this route takes: %s", name, strings.Join(known, ", "))
		}
		field := fields.ByTextName(name)
		for _, value := range query[name] {
			switch {
			case field.IsMap():
				if err := setPair(request.ProtoReflect().Mutable(field).Map(), name, value); err != nil {
					return err
				}
			case field.Enum() != nil:
				full, err := enumName(field, value)
				if err != nil {
					return err
				}
				plain.Add(name, full)
			default:
				plain.Add(name, value)
			}
		}
	}
	return new(runtime.DefaultQueryParser).Parse(request, plain, inPath)
}

func setPair(pairs protoreflect.Map, name, pair string) error {
	text, value, found := strings.Cut(pair, "=")
	key := protoreflect.ValueOfString(text).MapKey()
	if !found || pairs.Has(key) {
		return fmt.Errorf("%s: %.60q is no new key with a value; write %[1]s=KEY=VALUE, once for each key", name, pair)
	}
	pairs.Set(key, protoreflect.ValueOfString(value))
	return nil
}

func enumName(field protoreflect.FieldDescriptor, word string) (string, error) {
	values := field.Enum().Values()
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
	var known []string
	for i := 1; i < values.Len(); i++ {
		full := string(values.Get(i).Name())
		if strings.EqualFold(word, full) || strings.EqualFold(prefix+word, full) {
			return full, nil
		}
		known = append(known, strings.ToLower(strings.TrimPrefix(full, prefix)))
	}
	return "", fmt.Errorf("%s: %.60q is unknown; use %s, and repeat the parameter for several", field.Name(), word, strings.Join(known, ", "))
}
