package scenario

import (
	"net/http"
	"regexp"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

// PublicMethods returns every RPC of the public API, found through its descriptors so that a new one is included.
func PublicMethods() (methods []protoreflect.MethodDescriptor) {
	protoregistry.GlobalFiles.RangeFilesByPackage(orderv1.File_hanbeon_order_v1_order_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i).Methods()
			for j := range service.Len() {
				methods = append(methods, service.Get(j))
			}
		}
		return true
	})
	return methods
}

var snake = regexp.MustCompile(`_[a-z]`)

// Route returns a method's REST call, such as GET and /v1/orders/{orderId}. Both are empty if it has none.
func Route(method protoreflect.MethodDescriptor) (verb, path string) {
	rule, _ := proto.GetExtension(method.Options(), annotations.E_Http).(*annotations.HttpRule)
	for verb, path := range map[string]string{
		http.MethodGet: rule.GetGet(), http.MethodPost: rule.GetPost(), http.MethodPut: rule.GetPut(),
		http.MethodPatch: rule.GetPatch(), http.MethodDelete: rule.GetDelete(),
	} {
		if path != "" {
			return verb, snake.ReplaceAllStringFunc(path, func(s string) string { return strings.ToUpper(s[1:]) })
		}
	}
	return "", ""
}
