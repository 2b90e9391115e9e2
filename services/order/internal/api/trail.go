package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/auth"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff"
)

const (
	maxDetailLength = 2000
	// An outcome is still recorded when its caller has hung up.
	outcomePatience = 5 * time.Second
)

// record writes the audit trail. A method that is not a GET counts as a change unless it is named
// here, so that a new one cannot be forgotten.
func (s *Server) record(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	switch info.FullMethod {
	case orderv1.OrderService_CreateOrder_FullMethodName, orderv1.OrderService_QuoteOrder_FullMethodName,
		orderv1.OrderService_ConfirmOrder_FullMethodName, orderv1.OrderService_ReportCheckoutFailure_FullMethodName,
		orderv1.CustomerService_PutCart_FullMethodName, // a checkout must cost no further write
		orderv1.StaffService_SignIn_FullMethodName:     // it has no caller yet, and records itself
		return handle(ctx, request)
	}
	caller := auth.From(ctx)
	preview, _ := request.(interface{ GetValidateOnly() bool })
	switch {
	case caller.Kind != auth.Merchant, preview != nil && preview.GetValidateOnly():
		return handle(ctx, request)
	case s.methods[info.FullMethod].get:
		reply, err := handle(ctx, request)
		if err == nil && viewsPersonalData(request, reply, staff.IdentityOf(caller).Person) {
			err = s.deps.Staff.RecordView(ctx, entryOf(caller, info.FullMethod, request))
		}
		return reply, err
	}

	// Recorded first: money must not move without a trace, even if the process dies.
	id, err := s.deps.Staff.Record(ctx, entryOf(caller, info.FullMethod, request))
	if err != nil {
		return nil, err
	}
	reply, err := handle(ctx, request)
	outcome := staff.Succeeded
	if err != nil {
		outcome = string(cmp.Or(problem.CodeOf(err), problem.Unavailable))
	}
	detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), outcomePatience)
	defer cancel()
	if err := s.deps.Staff.Conclude(detached, id, outcome); err != nil {
		slog.WarnContext(ctx, "an audit entry has no outcome", "entryId", id, "error", err)
	}
	return reply, err
}

// viewsPersonalData asks less of a program, which reads orders and purchases for every page that it serves.
func viewsPersonalData(request, reply any, person bool) bool {
	switch request.(type) {
	case *orderv1.ListExportRowsRequest:
		return true
	case *orderv1.GetOrderRequest:
		order, _ := reply.(*orderv1.Order)
		return person || proto.Size(order.GetBuyer()) > 0
	case *orderv1.ListOrdersRequest, *orderv1.GetPointsRequest, *orderv1.ListPointEntriesRequest, *orderv1.ListPurchasesRequest, *orderv1.GetCartRequest:
		return person
	}
	return false
}

func entryOf(caller auth.Caller, method string, request any) staff.Entry {
	entry := staff.Entry{Actor: caller.Name, Action: path.Base(method), Address: caller.Address}
	message, ok := request.(proto.Message)
	if !ok {
		return entry
	}
	fields := proto.Clone(message).ProtoReflect()
	redact(fields)
	for _, name := range []protoreflect.Name{"order_id", "case_id", "product_id", "customer_id", "code", "login", "key_id", "name", "endpoint_id", "delivery_id"} {
		if field := fields.Descriptor().Fields().ByName(name); field != nil && entry.Subject == "" {
			entry.Subject = fields.Get(field).String()
		}
	}
	detail, _ := protojson.Marshal(fields.Interface()) // The request has been validated.
	entry.Detail = fmt.Sprintf("%.*s", maxDetailLength, detail)
	return entry
}

// redact clears the secrets, a name that erasing the buyer could not reach here, and the page token,
// which would make each page of one export a view of its own.
func redact(message protoreflect.Message) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		options, _ := field.Options().(*descriptorpb.FieldOptions)
		if options.GetDebugRedact() || field.Name() == "holder_name" || field.Name() == "page_token" {
			message.Clear(field)
		} else if inner, ok := value.Interface().(protoreflect.Message); ok {
			redact(inner)
		}
		return true
	})
}
