package tosssim

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	webhookTimeout      = 10 * time.Second
	maxWebhookRetries   = 7
	maxWebhooksInFlight = 64
	maxReorderWait      = 5 * time.Second
	createdAtLayout     = "2006-01-02T15:04:05.999999" // Korean time, with no offset
)

type webhookQueue struct {
	due     schedule[*webhook]
	lastID  int
	pending int
}

// webhook is one event on its way to the merchant.
type webhook struct {
	ID       int      `json:"id"`
	Snapshot snapshot `json:"snapshot"`
	// Deposit makes it a DEPOSIT_CALLBACK instead of a PAYMENT_STATUS_CHANGED.
	Deposit bool      `json:"deposit,omitempty"`
	Retries int       `json:"retries,omitempty"`
	Due     time.Time `json:"due"`

	logged *Request // the delivery in flight
}

// ResendWebhooks sends the events for a payment's current state again, as the resend button in Toss's dashboard does.
func (s *Simulator) ResendWebhooks(paymentKey string) (Payment, error) {
	return s.update(paymentKey, func(payment *Payment) (*Payment, *Error) {
		if s.settings.WebhookURL == "" {
			return nil, conflict("no webhookUrl is set")
		}
		s.announce(payment)
		return payment, nil
	})
}

// DeliverWebhooks sends the webhooks that are due, one at a time on the caller's
// goroutine, and returns how many it tried. It is for callers that do not use Run.
func (s *Simulator) DeliverWebhooks(ctx context.Context) int {
	tried := 0
	for ; ctx.Err() == nil; tried++ {
		event, request := s.nextWebhook(ctx)
		if event == nil {
			break
		}
		s.sendWebhook(event, request)
	}
	return tried
}

// announce queues the events for one change of a payment.
func (s *Simulator) announce(payment *Payment) {
	if s.settings.WebhookURL == "" {
		return
	}
	var fault Fault
	if active := s.faults.take(OpWebhook, payment.OrderID); active != nil {
		fault = active.Fault
	}
	if fault.Reply == ReplyLost {
		return
	}

	kinds := []bool{false}
	if payment.VirtualAccount != nil {
		kinds = []bool{true, false}
	}
	order := s.ledger.order(payment.OrderID)
	holdBack := fault.Reorder && len(order.overdue) == 0
	for _, deposit := range slices.Repeat(kinds, 1+fault.Duplicates) {
		s.webhooks.lastID++
		s.webhooks.pending++
		event := &webhook{ID: s.webhooks.lastID, Snapshot: snapshot{Payment: payment, At: s.now}, Deposit: deposit, Due: s.now.Add(fault.Delay)}
		s.journal.add(change{Webhook: event})
		if holdBack {
			order.overdue = append(order.overdue, event)
		} else {
			s.queueWebhook(event)
		}
	}
	if holdBack {
		first := order.overdue[0]
		s.timers.add(s.now.Add(maxReorderWait), func() {
			if slices.Contains(order.overdue, first) {
				s.queueOverdue(order)
			}
		})
	}
}

func (s *Simulator) queueWebhook(event *webhook) {
	s.webhooks.due.add(event.Due, event)
	select {
	case s.webhookQueued <- struct{}{}:
	default:
	}
}

func (s *Simulator) queueOverdue(order *order) {
	for _, event := range order.overdue {
		s.queueWebhook(event)
	}
	order.overdue = nil
}

// nextWebhook takes the next event that is due off the queue. Events wait while no URL is set.
func (s *Simulator) nextWebhook(ctx context.Context) (*webhook, *http.Request) {
	s.lock()
	defer s.unlock()
	if s.settings.WebhookURL == "" {
		return nil, nil
	}
	event, _, ok := s.webhooks.due.popDue(s.now)
	if !ok {
		return nil, nil
	}

	body, sentAt := event.body(), wireTime(s.now)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.settings.WebhookURL, bytes.NewReader(body))
	if err != nil {
		panic(err) // applySettings has parsed the URL.
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Tosspayments-Webhook-Transmission-Time", sentAt)
	request.Header.Set("Tosspayments-Webhook-Transmission-Retried-Count", strconv.Itoa(event.Retries))
	request.Header.Set("Tosspayments-Webhook-Transmission-Id", "whtrans_"+s.randomText(alphanumeric, 24))
	if s.settings.SignWebhooks {
		mac := hmac.New(sha256.New, []byte(SecurityKey))
		mac.Write(slices.Concat(body, []byte(":"+sentAt)))
		request.Header.Set("Tosspayments-Webhook-Signature", "v1:"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	event.logged = &Request{Operation: OpWebhook, OrderID: event.Snapshot.Payment.OrderID, Path: request.URL.Path}
	s.logRequest(event.logged, body)
	return event, request
}

func (s *Simulator) sendWebhook(event *webhook, request *http.Request) {
	status := 0
	if response, err := s.webhookClient.Do(request); err == nil {
		status = response.StatusCode
		_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxBodyBytes))
		_ = response.Body.Close()
	}

	s.lock()
	defer s.unlock()
	event.logged.Status = status
	if order := s.ledger.order(event.logged.OrderID); len(order.overdue) > 0 && order.overdue[0].ID < event.ID {
		s.queueOverdue(order)
	}
	switch {
	case status == http.StatusOK || event.Retries == maxWebhookRetries:
		s.webhooks.pending--
		s.journal.add(change{WebhookEnded: event.ID})
	case request.Context().Err() != nil:
		s.queueWebhook(event) // The simulator is stopping, which is no failure of the merchant's.
	default:
		unit := time.Minute
		if s.settings.FastWebhookRetries {
			unit = time.Second
		}
		event.Due = s.now.Add(unit << (2 * event.Retries)) // 1, 4, 16, ... 4096
		event.Retries++
		s.journal.add(change{Webhook: event})
		s.queueWebhook(event)
	}
}

func (w *webhook) body() []byte {
	createdAt := w.Snapshot.At.In(korea).Format(createdAtLayout)
	if payment := w.Snapshot.Payment; w.Deposit {
		return encode(object{
			"createdAt": createdAt, "secret": payment.Secret, "status": payment.Status,
			"transactionKey": payment.LastTransactionKey, "orderId": payment.OrderID,
		})
	}
	return encode(object{"createdAt": createdAt, "eventType": "PAYMENT_STATUS_CHANGED", "data": w.Snapshot.onWire()})
}
