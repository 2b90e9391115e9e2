package api

import (
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

// method is what the proto files say about one RPC.
type method struct {
	access    *orderv1.Access
	get, post bool
}

func describeMethods() map[string]method {
	methods := map[string]method{}
	protoregistry.GlobalFiles.RangeFilesByPackage(orderv1.File_hanbeon_order_v1_access_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				rpc := service.Methods().Get(j)
				access, _ := proto.GetExtension(rpc.Options(), orderv1.E_Access).(*orderv1.Access)
				route, _ := proto.GetExtension(rpc.Options(), annotations.E_Http).(*annotations.HttpRule)
				methods[fmt.Sprintf("/%s/%s", service.FullName(), rpc.Name())] = method{access: access, get: route.GetGet() != "", post: route.GetPost() != ""}
			}
		}
		return true
	})
	return methods
}

// isInfrastructure reports whether a method is gRPC's own health or reflection, which need no credential.
func isInfrastructure(name string) bool {
	return strings.HasPrefix(name, "/grpc.health.") || strings.HasPrefix(name, "/grpc.reflection.")
}
