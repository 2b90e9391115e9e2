package shop_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	. "github.com/hanbeon-pay/hanbeon/test/scenario"
)

// Who may call each RPC. This table is written apart from the rules in the proto files, so that a
// change to either has to be made twice.
//
//	A, S, V  a key or a member of staff with the role admin, support or viewer
//	B        a signed-in buyer, for what is their own
//	T        the holder of the order's token
//	-        a caller with no credential
var mayCall = map[string]string{
	"CreateOrder": "ASB", "QuoteOrder": "ASVB", "GetOrder": "ASVBT", "ListOrders": "ASVB", "ConfirmOrder": "ASBT", "CancelOrder": "ASBT",
	"FulfillOrder": "AS", "RefreshOrder": "AS", "IssueOrderToken": "AS", "EraseBuyer": "A", "CreateRefund": "AS", "RetryRefund": "AS",
	"ReportCheckoutFailure": "ASBT", "GetStatus": "ASVBT",

	"PutProduct": "A", "GetProduct": "ASVB", "ListProducts": "ASVB", "AdjustStock": "A", "PutNights": "A", "ListNights": "ASVB",
	"PutCoupon": "A", "GetCoupon": "ASV", "ListCoupons": "ASV",

	"GetPoints": "ASVB", "AdjustPoints": "AS", "ListPointEntries": "ASVB", "ListPurchases": "ASVB", "GetCart": "ASVB", "PutCart": "ASB",

	"ListFailures": "ASV", "ListCases": "ASV", "ResolveCase": "AS", "StartReconciliation": "AS", "GetReconciliation": "ASV", "ListReconciliations": "ASV",

	"ListEvents": "ASV", "StreamEvents": "ASV", "GetTimeline": "ASV", "CreateEndpoint": "A", "ListEndpoints": "ASV", "DeleteEndpoint": "A",
	"ListDeliveries": "ASV", "ReplayDelivery": "AS", "GetOverview": "ASV", "ListExportRows": "ASV",

	"SignIn": "ASVBT-", "GetCaller": "ASV", "ChangePassword": "ASV", "CreateStaffMember": "A", "ListStaffMembers": "A",
	"UpdateStaffMember": "A", "CreateApiKey": "A", "ListApiKeys": "A", "RevokeApiKey": "A", "ListAuditEntries": "A", "Audit": "A",
	"SignOut": "", // a key has no session to end
}

type caller struct {
	name, letter, credential string
	stranger                 bool // a buyer or token holder to whom the order and the customerId do not belong
}

// want is the refusal that the caller must get, or "" if the call must be let in.
func (c caller) want(method protoreflect.MethodDescriptor) problem.Code {
	fields, allowed := method.Input().Fields(), c.letter != "" && strings.Contains(mayCall[string(method.Name())], c.letter)
	switch {
	case !allowed && (c.letter == "-" || c.letter == ""):
		return problem.Unauthenticated
	case !allowed, c.stranger && fields.ByName("customer_id") != nil:
		return problem.PermissionDenied
	case c.stranger && fields.ByName("order_id") != nil:
		return problem.NotFound
	}
	return ""
}

func TestEveryRPCHasARule(t *testing.T) {
	t.Parallel()
	var names []string
	for _, method := range PublicMethods() {
		assert.True(t, proto.HasExtension(method.Options(), orderv1.E_Access), "%s states no rule", method.FullName())
		names = append(names, string(method.Name()))
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(mayCall)), names)
}

func (suite) EveryCallerMeetsEveryRPC(t *testing.T, s *Shop) {
	key := func(role string) string {
		return s.REST.OK(t, http.MethodPost, "/v1/apiKeys", JSON{"name": Name(role), "role": "ROLE_" + role}).Text("secret")
	}
	login := JSON{"login": Name("agent"), "password": Name("password")}
	s.REST.OK(t, http.MethodPost, "/v1/staff", With(login, JSON{"role": "ROLE_SUPPORT"}))
	session := s.REST.As("").OK(t, http.MethodPost, "/v1/staff:signIn", login).Text("credential")
	customer := s.Customer(0)
	o := s.Create(groceries, JSON{"customerId": customer})
	Expect(t, "CANCELED", o.Do("cancel", nil))
	callers := []caller{
		{name: "API_KEY", letter: "A", credential: harness.APIKey},
		{name: "admin", letter: "A", credential: key("ADMIN")},
		{name: "support", letter: "S", credential: key("SUPPORT")},
		{name: "staff", letter: "S", credential: session},
		{name: "viewer", letter: "V", credential: key("VIEWER")},
		{name: "buyer", letter: "B", credential: s.JWT(customer)},
		{name: "another buyer", letter: "B", credential: s.JWT(s.Customer(0)), stranger: true},
		{name: "token", letter: "T", credential: o.Token},
		{name: "another order's token", letter: "T", credential: s.Create(groceries).Token, stranger: true},
		{name: "nobody", letter: "-"},
		{name: "unknown key", credential: Name("unknown")},
		{name: "internal token", credential: harness.InternalToken},
	}
	// Enough to reach a buyer's own things. A call that would disturb other scenarios stays invalid.
	fields := JSON{
		"order_id": o.ID, "customer_id": customer, "product_id": rooms(s, 1, nil), "code": s.Coupon(JSON{"amountOff": 1}), "date": "never", "since": "never",
	}

	conn := s.Orders[0].GRPC(t)
	for _, method := range PublicMethods() {
		request := requestFor(method, fields)
		for _, c := range callers {
			if c.credential == session && method.Name() == "SignOut" {
				continue // comes last
			}
			got := map[string]problem.Code{"gRPC": overGRPC(t, conn, c, method, request)}
			if verb, _ := Route(method); verb != "" {
				got["REST"] = overREST(t, s, c, method, request)
			}
			for protocol, code := range got {
				where := fmt.Sprintf("%s by %s over %s", method.Name(), c.name, protocol)
				if want := c.want(method); want != "" {
					assert.Equal(t, want, code, where)
					continue
				}
				letIn := []problem.Code{"", problem.InvalidArgument, problem.AmountMismatch, problem.NotPaid}
				if strings.ContainsAny(c.letter, "ASV") { // ids such as a case's are made up
					letIn = append(letIn, problem.NotFound)
				}
				assert.Contains(t, letIn, code, where)
			}
		}
	}
	for _, outcome := range []string{"OK", "401 UNAUTHENTICATED"} {
		Expect(t, outcome, s.REST.As(session).Call(t, http.MethodPost, "/v1/staff:signOut", nil))
	}
}

// requestFor returns a request with those of the fields that the method takes.
func requestFor(method protoreflect.MethodDescriptor, fields JSON) proto.Message {
	request := dynamicpb.NewMessage(method.Input())
	for name, value := range fields {
		if field := method.Input().Fields().ByName(protoreflect.Name(name)); field != nil {
			request.Set(field, protoreflect.ValueOf(value))
		}
	}
	if method.Input().Name() == "CreateOrderRequest" { // without a line it is refused before anybody asks whose it is
		request.Mutable(method.Input().Fields().ByName("lines")).List().AppendMutable()
	}
	return request
}

func overGRPC(t *testing.T, conn *grpc.ClientConn, c caller, method protoreflect.MethodDescriptor, request proto.Message) problem.Code {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	if c.credential != "" {
		ctx = harness.Bearer(ctx, c.credential)
	}
	// A unary call is a stream of one message each way.
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: method.IsStreamingServer()}, fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name()))
	require.NoError(t, err)
	_ = stream.SendMsg(request) // RecvMsg has the reason, if it fails.
	_ = stream.CloseSend()
	if err = stream.RecvMsg(dynamicpb.NewMessage(method.Output())); err != nil {
		require.NotEmpty(t, problem.CodeOf(err), "%s by %s: %v", method.Name(), c.name, err)
	}
	return problem.CodeOf(err)
}

var pathField = regexp.MustCompile(`\{\w+\}`)

func overREST(t *testing.T, s *Shop, c caller, method protoreflect.MethodDescriptor, request proto.Message) problem.Code {
	t.Helper()
	verb, path := Route(method)
	rest := proto.Clone(request).ProtoReflect()
	path = pathField.ReplaceAllStringFunc(path, func(name string) string {
		field := method.Input().Fields().ByJSONName(strings.Trim(name, "{}"))
		defer rest.Clear(field)
		return cmp.Or(rest.Get(field).String(), "none")
	})

	var body any = rest.Interface()
	if verb == http.MethodGet {
		query := url.Values{}
		for field, value := range rest.Range {
			query.Set(field.JSONName(), value.String())
		}
		path, body = path+"?"+query.Encode(), nil
	}
	reply := s.REST.As(c.credential).Call(t, verb, path, body)
	if reply.Status == http.StatusOK {
		return ""
	}
	require.NotEqual(t, "there is no such path", reply.Text("message"), "%s %s", verb, path)
	require.NotEmpty(t, reply.Text("code"), "%s %s: %s", verb, path, reply)
	return problem.Code(reply.Text("code"))
}
