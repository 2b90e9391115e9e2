package tosssim

import (
	"encoding/json"
	"net/http"
	"strconv"
)

const gatewayPage = "<html>\r\n<head><title>502 Bad Gateway</title></head>\r\n<body><h1>502 Bad Gateway</h1></body>\r\n</html>\r\n"

// reply is an error or a payment, kept unencoded so that it is small enough to store for replay.
type reply struct {
	Error      *Error   `json:"error,omitempty"`
	RetryAfter string   `json:"retryAfter,omitempty"`
	Snapshot   snapshot `json:"snapshot,omitzero"`
}

// status is the HTTP status that the caller gets, or 0 for a lost reply.
func (c *call) status() int {
	switch {
	case c.fault.Reply == ReplyLost:
		return 0
	case c.fault.Reply == ReplyBadGateway:
		return http.StatusBadGateway
	case c.reply.Error != nil:
		return c.reply.Error.Status
	default:
		return http.StatusOK
	}
}

func (c *call) write(w http.ResponseWriter) {
	if c.fault.Reply == ReplyLost {
		hangUp(w)
		return
	}
	if c.fault.Reply == ReplyBadGateway {
		writeBody(w, c.status(), "text/html", []byte(gatewayPage))
		return
	}

	header := w.Header()
	header.Set("X-Tosspayments-Trace-Id", c.traceID)
	if key := c.logged.IdempotencyKey; key != "" {
		header.Set("Idempotency-Key", key)
	}
	if c.reply.RetryAfter != "" {
		header.Set("Retry-After", c.reply.RetryAfter)
	}
	var body []byte
	switch {
	case c.reply.Error != nil:
		body = encode(c.reply.Error.onWire())
	case c.reply.Snapshot.Payment != nil:
		body = encode(c.reply.Snapshot.onWire())
	case c.rows != nil:
		body = encode(c.rows)
	default: // Nothing ran, and the fault needs something to cut.
		body = encode(wireRow{MID: MerchantID, OrderID: c.orderID, PaymentKey: c.paymentKey})
	}
	if c.fault.Reply == ReplyCutOff {
		body = body[:len(body)/2]
	}
	writeBody(w, c.status(), "application/json", body)
}

func writeError(w http.ResponseWriter, err *Error) {
	writeBody(w, err.Status, "application/json", encode(err.onWire()))
}

func writeBody(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // A caller that has gone is no concern of Toss's.
}

// encode marshals one of this package's own types, which cannot fail.
func encode(value any) []byte {
	body, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return body
}
