package story

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Word spells an enum's value for users: STATUS_RUNNING is "running", and an
// unspecified value is "".
func Word(value protoreflect.Enum) string {
	values := value.Descriptor().Values()
	named := values.ByNumber(value.Number())
	if named == nil || value.Number() == 0 {
		return ""
	}
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
	return strings.ToLower(strings.TrimPrefix(string(named.Name()), prefix))
}
