package chaos_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// passing are the answers after which the manual says to send the request again.
var passing = []string{"UNAVAILABLE", "RATE_LIMITED", "ORDER_BUSY", "REFUND_IN_PROGRESS"}

// errSoldOut ends a story early, and is no failure.
var errSoldOut = errors.New("sold out")

// buyer is one checkout, with what the shop's staff and the bank do about it.
type buyer struct {
	run     *run
	number  int
	random  *rand.Rand
	story   *story
	product product
	member  bool

	orderID, lineID string
	requests        atomic.Int64

	// What the buyer was told, which Toss's books must bear out.
	mu         sync.Mutex
	accepted   []string // paymentKeys
	notCharged []string
	refundDue  int64
	// restocked is the units that a partial refund gave back.
	restocked int64
	// mayOpen is the one kind of case that the story gives cause for.
	mayOpen string
	// surprise is an answer that the story does not allow for.
	surprise error
}

func (b *buyer) String() string {
	return fmt.Sprintf("%s (buyer %d %s)", b.orderID, b.number, b.story.name)
}

func (b *buyer) shop(ctx context.Context) error {
	created, err := b.post(ctx, "/v1/orders", b.basket(), "OUT_OF_STOCK")
	if err != nil || created.Status != http.StatusOK {
		return err
	}
	b.orderID, b.lineID = created.Text("orderId"), created.Text("lines.0.lineId")
	if err = b.inviteMishaps(ctx); err == nil {
		err = b.story.play(b, ctx)
	}
	if errors.Is(err, errSoldOut) {
		return nil
	}
	return err
}

func (b *buyer) path(suffix string) string { return "/v1/orders/" + b.orderID + suffix }

// send makes one request, to each replica in turn. Each of a buyer's paths has one Idempotency-Key.
func (b *buyer) send(ctx context.Context, method, path string, body JSON) (*harness.Reply, error) {
	client := b.run.Orders[(b.number+int(b.requests.Add(1)))%len(b.run.Orders)].REST()
	if body == nil {
		return client.Do(ctx, method, path, nil)
	}
	if _, confirms := body["paymentKey"]; !confirms {
		client = client.With("Idempotency-Key", fmt.Sprint(b.number, path))
	}
	return client.Do(ctx, method, path, body)
}

// post repeats a request until it gets a 200 or one of the expected refusals.
func (b *buyer) post(ctx context.Context, path string, body JSON, expected ...string) (*harness.Reply, error) {
	return b.insist(ctx, http.MethodPost, path, body, expected)
}

func (b *buyer) insist(ctx context.Context, method, path string, body JSON, expected []string) (reply *harness.Reply, err error) {
	gaveUp := poll(ctx, func() bool {
		if reply, err = b.send(ctx, method, path, body); err != nil {
			b.run.retries.add("no reply")
			return false
		}
		if reply.Status == http.StatusOK {
			return true
		}
		code := reply.Text("code")
		if !slices.Contains(expected, code) {
			err = fmt.Errorf("%s %s: %s", method, path, reply)
		}
		if slices.Contains(passing, code) {
			b.run.retries.add(code)
			return false
		}
		return true
	})
	return reply, errors.Join(err, gaveUp)
}

// poll backs off until done, or until ctx ends.
func poll(ctx context.Context, done func() bool) error {
	for wait := 50 * time.Millisecond; !done(); wait = min(2*wait, 2*time.Second) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
	return nil
}

// awaitChange reads the order until it has left a status. Reading moves nothing along.
func (b *buyer) awaitChange(ctx context.Context, from string) (err error) {
	gaveUp := poll(ctx, func() bool {
		var order *harness.Reply
		order, err = b.insist(ctx, http.MethodGet, b.path(""), nil, nil)
		return err != nil || order.Text("status") != "ORDER_STATUS_"+from
	})
	if err = cmp.Or(err, gaveUp); err != nil {
		return fmt.Errorf("still %s: %w", from, err)
	}
	return nil
}

func (b *buyer) authenticate(ctx context.Context, payment tosssim.Checkout) (paymentKey string, err error) {
	payment.OrderID, payment.Amount = b.orderID, b.amount()
	authenticated, err := b.run.Toss.Authenticate(ctx, payment)
	return authenticated.PaymentKey, err
}

func (b *buyer) confirmation(paymentKey string) JSON {
	return JSON{"paymentKey": paymentKey, "amount": b.amount()}
}

// confirm stays until it is told how the payment went, and notes the answer. Each expected refusal means "not charged".
func (b *buyer) confirm(ctx context.Context, paymentKey string, expected ...string) error {
	for {
		reply, err := b.post(ctx, b.path(":confirm"), b.confirmation(paymentKey), append([]string{"OUT_OF_STOCK"}, expected...)...)
		if err != nil {
			return err
		}
		if reply.Text("status") != "ORDER_STATUS_CONFIRMING" {
			return b.note(paymentKey, reply)
		}
		if err := b.awaitChange(ctx, "CONFIRMING"); err != nil {
			return err
		}
	}
}

func (b *buyer) note(paymentKey string, reply *harness.Reply) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case reply.Status == http.StatusOK:
		b.accepted = append(b.accepted, paymentKey)
	case reply.Text("code") == "OUT_OF_STOCK":
		// Another request with the same key may yet get a unit that was given back.
		if !b.story.repeatsKey {
			b.notCharged = append(b.notCharged, paymentKey)
		}
		return errSoldOut
	default:
		b.notCharged = append(b.notCharged, paymentKey)
	}
	return nil
}

// pay is authenticate and confirm.
func (b *buyer) pay(ctx context.Context, payment tosssim.Checkout, expected ...string) (paymentKey string, err error) {
	if paymentKey, err = b.authenticate(ctx, payment); err != nil {
		return "", err
	}
	return paymentKey, b.confirm(ctx, paymentKey, expected...)
}

// together does two things at once. A real failure of either outranks errSoldOut.
func together(one, other func() error) error {
	done := make(chan error)
	go func() { done <- other() }()
	first, second := one(), <-done
	if errors.Is(first, errSoldOut) {
		return cmp.Or(second, first)
	}
	return cmp.Or(first, second)
}

func twice(do func() error) error { return together(do, do) }
