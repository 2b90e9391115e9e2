package toss

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

type operation string

const (
	opConfirm      operation = "confirm"
	opCancel       operation = "cancel"
	opLookUp       operation = "lookup"
	opTransactions operation = "transactions"
	opSettlements  operation = "settlements"
)

const (
	maxPaymentBytes = 1 << 20
	maxListBytes    = 64 << 20 // 5,000 rows take about 4 MiB.

	// Toss does not document its Retry-After. A wild one must not stop sales for a day.
	minPause = time.Second
	maxPause = 5 * time.Minute
)

// exchange is one request to Toss.
type exchange struct {
	operation      operation
	path           string
	idempotencyKey string
	body           any // A request with a body is a POST.
	// private is what the request holds that an error message might quote.
	private []string
}

// response is what came back. Its status is 0 if nothing did.
type response struct {
	status int
	header http.Header
	body   []byte
}

func (r response) traceID() string { return clean(r.header.Get("X-TossPayments-Trace-Id"), maxCode) }

// call makes one request, and parses a successful reply.
func (c *Client) call[T any](ctx context.Context, sent exchange, parse func([]byte) (T, error)) (T, provider.Reply) {
	ctx, finish := c.instruments.start(ctx, sent.operation)
	var value T
	reply := provider.Reply{Outcome: provider.OK}

	got, err := c.send(ctx, sent)
	switch {
	case err != nil:
		reply = transportFailure(err)
	case got.status != http.StatusOK:
		reply = c.refusal(sent.operation, got)
	default:
		if value, err = parse(got.body); err != nil {
			reply = provider.Reply{Outcome: provider.NoReply, Code: "UNREADABLE_REPLY", Message: err.Error(), Outage: true}
		}
	}
	if reply.Outcome != provider.OK {
		reply.Message = scrub(reply.Message, append(sent.private, c.config.SecretKey, c.authorization))
	}
	if sent.operation == opCancel {
		reply.Summary = summarize(got, reply)
	}
	finish(got, reply)
	return value, reply
}

func (c *Client) send(ctx context.Context, sent exchange) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	request, err := c.newRequest(ctx, sent)
	if err != nil {
		return response{}, err
	}
	// An http.Client would follow redirects, and put the URL in its errors.
	answer, err := c.config.Transport.RoundTrip(request)
	if err != nil {
		return response{}, err
	}
	defer func() { _ = answer.Body.Close() }()

	limit := int64(maxPaymentBytes)
	if sent.operation == opTransactions || sent.operation == opSettlements {
		limit = maxListBytes
	}
	body, err := io.ReadAll(io.LimitReader(answer.Body, limit))
	return response{status: answer.StatusCode, header: answer.Header, body: body}, err
}

func (c *Client) newRequest(ctx context.Context, sent exchange) (*http.Request, error) {
	method, body := http.MethodGet, io.Reader(nil)
	if sent.body != nil {
		encoded, err := json.Marshal(sent.body)
		if err != nil {
			return nil, err
		}
		method, body = http.MethodPost, bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.config.URL+sent.path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", c.authorization)
	if sent.body != nil {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", sent.idempotencyKey)
		// With GetBody, net/http resends such a POST when a reused connection drops: a send that
		// nobody counted, which may then be reported as "connection refused".
		request.GetBody = nil
	}
	return request, nil
}

func transportFailure(err error) provider.Reply {
	if dial, ok := errors.AsType[*net.OpError](err); ok && (dial.Op == "dial" || dial.Op == "proxyconnect") {
		return provider.Reply{Outcome: provider.NotSent, Code: "NO_CONNECTION", Message: err.Error(), Outage: true}
	}
	return provider.Reply{Outcome: provider.NoReply, Code: "NO_REPLY", Message: err.Error(), Outage: true}
}

// refusal classifies a reply whose status is not 200.
func (c *Client) refusal(op operation, got response) provider.Reply {
	code, message := parseError(got.body)
	if code == "" {
		code, message = "HTTP_"+strconv.Itoa(got.status), http.StatusText(got.status)
	}
	reply := provider.Reply{
		Outcome: classify(op, got.status, code),
		Code:    code,
		Message: message,
		Outage:  got.status >= http.StatusInternalServerError,
		BadKey:  got.status == http.StatusUnauthorized || codes[code].badKey,
	}
	if reply.Outcome == provider.Throttled {
		reply.RetryAfter = min(max(retryAfter(got.header, c.config.Now()), minPause), maxPause)
	}
	return reply
}

// retryAfter reads seconds or a date. A date is measured on the sender's clock if it gave that too.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	return until.Sub(now)
}

// parseError reads both of Toss's error bodies. Anything else has no code.
func parseError(body []byte) (code, message string) {
	var parsed struct {
		failureJSON
		Error *failureJSON `json:"error"`
	}
	if json.Unmarshal(body, &parsed) != nil {
		return "", ""
	}
	failure := parsed.failureJSON
	if failure.Code == "" && parsed.Error != nil {
		failure = *parsed.Error
	}
	return clean(failure.Code, maxCode), failure.Message
}

// summarize keeps only fields that are known to be harmless.
func summarize(got response, reply provider.Reply) string {
	var payment struct {
		Status             string `json:"status"`
		TotalAmount        *won   `json:"totalAmount"`
		BalanceAmount      *won   `json:"balanceAmount"`
		LastTransactionKey string `json:"lastTransactionKey"`
	}
	fields := map[string]any{"httpStatus": got.status, "traceId": got.traceID()}
	if reply.Outcome == provider.OK && json.Unmarshal(got.body, &payment) == nil {
		fields["status"], fields["lastTransactionKey"] = clean(payment.Status, maxCode), clean(payment.LastTransactionKey, maxKey)
		fields["totalAmount"], fields["balanceAmount"] = payment.TotalAmount, payment.BalanceAmount
	} else {
		fields["code"], fields["message"] = reply.Code, reply.Message
	}
	summary, _ := json.Marshal(fields) // Strings and integers always encode.
	return string(summary)
}
