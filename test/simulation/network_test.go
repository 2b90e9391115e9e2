package simulation

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

// The product assumes that a request reaches Toss within two minutes or never, and may itself wait
// 30 s before sending it. A stall before sending and a late arrival may add up to the rest.
const longestTransit = 40 * time.Second

var (
	errNoReply     = errors.New("the connection closed with no reply")
	errUnavailable = status.Error(codes.Unavailable, "the connection closed with no reply")
)

// paymentLink is a process's connection to the payment service.
type paymentLink struct{ *process }

func (l paymentLink) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	deliverLater := func() {
		sent, _ := request.(proto.Message)
		answer, _ := reply.(proto.Message)
		sent, answer = proto.Clone(sent), answer.ProtoReflect().New().Interface()
		l.spawn("late rpc", l.between(time.Millisecond, 30*time.Minute), func() { _ = l.callPayment(l.ctx, method, sent, answer) })
	}
	switch l.pause(); {
	case l.dead, l.strikes(rpcLost):
		return errUnavailable
	case l.strikes(rpcLate):
		deliverLater()
		return errUnavailable
	case l.strikes(rpcRepeated):
		deliverLater()
	}
	err := l.callPayment(ctx, method, request, reply)
	if l.pause(); l.dead || l.strikes(rpcReplyLost) {
		return errUnavailable
	}
	return err
}

func (paymentLink) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, errors.ErrUnsupported
}

func (w *world) callPayment(ctx context.Context, method string, request, reply any) error {
	server := w.replica(paymentService)
	err := server.conn.Invoke(ctx, method, request, reply)
	if server.dead {
		return errUnavailable
	}
	if name := path.Base(method); !strings.HasPrefix(name, "List") {
		w.notef("%s: %s %s: %v", server.name, name, brief(request), err)
	}
	return err
}

// tossLink is the payment service's connection to Toss.
type tossLink struct{ *process }

func (l tossLink) RoundTrip(request *http.Request) (*http.Response, error) {
	again, operation := replayable(l.ctx, request), operationOf(request)
	deliverLater := func() {
		l.spawn("late call", l.between(time.Millisecond, longestTransit), func() {
			if response, err := l.callToss(again()); err == nil {
				_ = response.Body.Close()
			}
		})
	}
	switch l.pauseUpTo(longestTransit); {
	case l.dead, l.outage.covers(l.world, operation), l.strikes(tossLost):
		return nil, errNoReply
	case l.strikes(tossLate):
		deliverLater()
		return nil, errNoReply
	case l.strikes(tossRepeated):
		deliverLater()
	default:
		l.disturbToss(operation)
	}
	response, err := l.callToss(again())
	if l.pause(); l.dead || l.strikes(tossReplyLost) {
		return nil, errNoReply
	}
	return response, err
}

func (w *world) callToss(request *http.Request) (*http.Response, error) {
	response, err := w.toss.RoundTrip(request)
	answer := "no reply"
	if err == nil {
		answer = response.Status
	}
	w.notef("Toss: %s %s %s: %s", request.Method, request.URL.Path, request.Header.Get("Idempotency-Key"), answer)
	return response, err
}

func operationOf(request *http.Request) tosssim.Operation {
	switch name := path.Base(request.URL.Path); name {
	case "confirm", "cancel":
		return tosssim.Operation(name)
	case "transactions", "settlements":
		return tosssim.OpList
	}
	return tosssim.OpLookup
}

// disturbToss may have the next call go wrong inside Toss, which replays such an error under its key.
func (w *world) disturbToss(operation tosssim.Operation) {
	fault := tosssim.Fault{Operation: operation, Times: 1, AfterCharge: w.chance(0.5)}
	refusals := map[tosssim.Operation][]string{
		tosssim.OpConfirm: {"REJECT_CARD_PAYMENT", "NOT_AVAILABLE_BANK", "UNAUTHORIZED_KEY"},
		tosssim.OpCancel:  {"REFUND_REJECTED", "NOT_AVAILABLE_BANK", "INVALID_REFUND_ACCOUNT_NUMBER", "FORBIDDEN_CONSECUTIVE_REQUEST"},
	}[operation]
	switch {
	case w.strikes(tossSlow):
		fault.Delay, fault.HangUp = w.between(time.Second, longestTransit), true
	case w.strikes(tossErred):
		if fault.Reply = pick(&w.scheduler, "", "", tosssim.ReplyBadGateway, tosssim.ReplyCutOff); fault.Reply == "" {
			fault.Code = pick(&w.scheduler, "FAILED_INTERNAL_SYSTEM_PROCESSING", "PROVIDER_ERROR", "A_CODE_OF_TOMORROW")
			fault.NotReplayed = w.chance(0.5)
		}
	case refusals != nil && w.strikes(tossRefused):
		fault.Code, fault.AfterCharge = pick(&w.scheduler, refusals...), false
	case w.strikes(tossThrottled):
		fault.Reply, fault.AfterCharge, fault.RetryAfter = tosssim.ReplyThrottled, false, w.IntN(10)
	default:
		return
	}
	w.notef("Toss will meet %+v", fault)
	if _, err := w.toss.Inject(fault); err != nil {
		panic(err)
	}
}

// outage is a time in which calls of one kind, or of every kind, do not reach Toss.
type outage struct {
	until     time.Time
	operation tosssim.Operation
}

func (o outage) covers(w *world, operation tosssim.Operation) bool {
	if w.quiet || !w.now.Before(o.until) || (o.operation != "" && o.operation != operation) {
		return false
	}
	w.reach(tossOutage)
	return true
}

// webhookLink is Toss's connection to the webhook service.
type webhookLink struct{ *world }

func (l webhookLink) RoundTrip(request *http.Request) (*http.Response, error) {
	again := replayable(l.ctx, request)
	deliver := func() *httptest.ResponseRecorder {
		server, answer := l.replica(webhookService), httptest.NewRecorder()
		if server.inbound.ServeHTTP(answer, again()); server.dead {
			answer.Code = http.StatusBadGateway
		}
		l.notef("%s: webhook: %d", server.name, answer.Code)
		return answer
	}
	deliverLater := func() { l.spawn("late webhook", l.between(time.Millisecond, time.Hour), func() { deliver() }) }
	switch {
	case l.strikes(webhookLost):
		return httptest.NewRecorder().Result(), nil
	case l.strikes(webhookUndelivered):
		return nil, errNoReply
	case l.strikes(webhookLate):
		deliverLater()
		return httptest.NewRecorder().Result(), nil
	case l.strikes(webhookRepeated):
		deliverLater()
	}
	return deliver().Result(), nil
}

// replayable returns a function that makes copies of a request, which outlive its sender.
func replayable(ctx context.Context, request *http.Request) func() *http.Request {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // It is in memory.
	}
	return func() *http.Request {
		twin := request.Clone(ctx)
		twin.Body, twin.RemoteAddr = io.NopCloser(bytes.NewReader(body)), "127.0.0.1:1"
		return twin
	}
}
