package tosssim

import "time"

// Operation is a kind of call, as faults and the request log name it.
type Operation string

// The operations. OpList is both the transaction and the settlement list. OpWebhook is a call that the simulator makes.
const (
	OpConfirm Operation = "confirm"
	OpCancel  Operation = "cancel"
	OpLookup  Operation = "lookup"
	OpList    Operation = "list"
	OpWebhook Operation = "webhook"
)

// The log is bounded in both directions, since a benchmark sends millions of requests.
const (
	maxLoggedRequests = 100_000
	maxLoggedBody     = 4096
)

// Calls counts requests as they arrive, whatever becomes of them.
type Calls struct {
	Confirm int `json:"confirm"`
	Cancel  int `json:"cancel"`
	Lookup  int `json:"lookup"`
	List    int `json:"list"`
	Webhook int `json:"webhook"`
}

// API is the number of calls to Toss's API, which leaves out webhooks.
func (c Calls) API() int { return c.Confirm + c.Cancel + c.Lookup + c.List }

func (c *Calls) count(operation Operation) {
	switch operation {
	case OpConfirm:
		c.Confirm++
	case OpCancel:
		c.Cancel++
	case OpLookup:
		c.Lookup++
	case OpList:
		c.List++
	case OpWebhook:
		c.Webhook++
	}
}

// Request is one call to the API, or one delivery of a webhook.
type Request struct {
	Time           time.Time `json:"time"`
	Operation      Operation `json:"operation"`
	OrderID        string    `json:"orderId,omitempty"`
	Path           string    `json:"path"`
	IdempotencyKey string    `json:"idempotencyKey,omitempty"`
	Body           string    `json:"body,omitempty"`
	// Status is 0 while the request runs, and when no reply was delivered.
	Status   int    `json:"status"`
	Code     string `json:"code,omitempty"`
	Replayed bool   `json:"replayed,omitempty"`
}

type requestLog []*Request

// Requests returns the logged requests, oldest first. An empty orderID or operation matches all.
func (s *Simulator) Requests(orderID string, operation Operation) []Request {
	s.lock()
	defer s.unlock()
	var logged []*Request
	if orderID == "" {
		logged = s.requests
	} else if order := s.ledger.orders[orderID]; order != nil {
		logged = order.requests
	}
	requests := []Request{}
	for _, request := range logged {
		if operation == "" || request.Operation == operation {
			requests = append(requests, *request)
		}
	}
	return requests
}

// logRequest counts and keeps a request. The caller fills in the outcome later, under the lock.
func (s *Simulator) logRequest(request *Request, body []byte) {
	s.ledger.totals.Calls.count(request.Operation)
	if request.OrderID != "" {
		s.ledger.order(request.OrderID).calls.count(request.Operation)
	}
	if s.settings.SkipRequestLog {
		return
	}

	request.Time, request.Body = s.now, string(body[:min(len(body), maxLoggedBody)])
	s.requests = append(s.requests, request)
	if order := s.ledger.orders[request.OrderID]; order != nil {
		order.requests = append(order.requests, request)
	}
	if len(s.requests) > maxLoggedRequests {
		if order := s.ledger.orders[s.requests[0].OrderID]; order != nil {
			order.requests = dropFirst(order.requests)
		}
		s.requests = dropFirst(s.requests)
	}
}

func dropFirst(requests []*Request) []*Request {
	if len(requests) == 1 {
		return nil
	}
	requests[0] = nil
	return requests[1:]
}
