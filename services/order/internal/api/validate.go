package api

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"buf.build/go/protovalidate"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

// validate holds a request to the rules in its proto file, and to those that hold for every field.
func validate(request any) error {
	message, ok := request.(proto.Message)
	if !ok {
		return nil
	}
	if path, fault := inspect(message.ProtoReflect()); fault != "" {
		return problem.Invalid(strings.TrimPrefix(path, "."), "%s", fault)
	}
	err := protovalidate.Validate(message, protovalidate.WithFailFast())
	if invalid, ok := errors.AsType[*protovalidate.ValidationError](err); ok {
		violation := invalid.Violations[0].Proto
		return problem.Invalid(camelCase(protovalidate.FieldPathString(violation.GetField())), "%s", violation.GetMessage())
	}
	return err
}

// inspect finds what PostgreSQL cannot store, and fields that we do not know: ignoring one could turn
// a preview into a refund.
func inspect(message protoreflect.Message) (path, fault string) {
	if unknown := message.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		return fmt.Sprintf(".#%d", number), "unknown field"
	}
	if moment, ok := message.Interface().(*timestamppb.Timestamp); ok && !moment.IsValid() {
		return "", "it is not a time from the years 1 to 9999"
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if path, fault = inspectValue(value.Interface()); fault != "" {
			path = "." + field.JSONName() + path
		}
		return fault == ""
	})
	return path, fault
}

func inspectValue(value any) (path, fault string) {
	switch value := value.(type) {
	case string:
		if strings.ContainsRune(value, 0) || !utf8.ValidString(value) {
			return "", "it must be UTF-8 text with no NUL character"
		}
	case protoreflect.Message:
		return inspect(value)
	case protoreflect.List:
		for i := range value.Len() {
			if path, fault = inspectValue(value.Get(i).Interface()); fault != "" {
				return fmt.Sprintf("[%d]%s", i, path), fault
			}
		}
	case protoreflect.Map:
		value.Range(func(key protoreflect.MapKey, item protoreflect.Value) bool {
			if path, fault = inspectValue(key.Interface()); fault == "" {
				path, fault = inspectValue(item.Interface())
			}
			return fault == ""
		})
	}
	return path, fault
}

// camelCase writes a field path as it is in JSON.
func camelCase(path string) string {
	words := strings.Split(path, "_")
	for i, word := range words[1:] {
		if word != "" {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.ToValidUTF8(strings.Join(words, ""), "")
}

type validatedStream struct{ grpc.ServerStream }

func (s validatedStream) RecvMsg(message any) error {
	if err := s.ServerStream.RecvMsg(message); err != nil {
		return err
	}
	return validate(message)
}
