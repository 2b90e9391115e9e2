package tosssim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Client calls the control API of a simulator in another process. Each method
// does what the Simulator's method of the same name does. A refusal is an *Error.
type Client struct {
	baseURL string
	http    *http.Client
}

// NewClient returns a client for the simulator at baseURL. httpClient may be nil.
func NewClient(baseURL string, httpClient *http.Client) *Client {
	return &Client{baseURL: strings.TrimSuffix(baseURL, "/"), http: cmp.Or(httpClient, http.DefaultClient)}
}

// Authenticate does what a buyer does in the payment window.
func (c *Client) Authenticate(ctx context.Context, checkout Checkout) (Payment, error) {
	return c.send[Payment](ctx, http.MethodPost, "/authenticate", checkout)
}

// Charge makes a confirmed payment of another system.
func (c *Client) Charge(ctx context.Context, checkout Checkout) (Payment, error) {
	return c.send[Payment](ctx, http.MethodPost, "/charge", checkout)
}

// Refund makes a refund in Toss's dashboard.
func (c *Client) Refund(ctx context.Context, refund DashboardRefund) (Payment, error) {
	return c.send[Payment](ctx, http.MethodPost, "/refund", refund)
}

// Approve confirms a payment late.
func (c *Client) Approve(ctx context.Context, paymentKey string) (Payment, error) {
	return c.act(ctx, paymentKey, "approve")
}

// Deposit pays into a virtual account.
func (c *Client) Deposit(ctx context.Context, paymentKey string) (Payment, error) {
	return c.act(ctx, paymentKey, "deposit")
}

// ReverseDeposit has the bank withdraw a deposit.
func (c *Client) ReverseDeposit(ctx context.Context, paymentKey string) (Payment, error) {
	return c.act(ctx, paymentKey, "reverse-deposit")
}

// CompleteRefund ends a pending bank refund.
func (c *Client) CompleteRefund(ctx context.Context, paymentKey string) (Payment, error) {
	return c.act(ctx, paymentKey, "complete-refund")
}

// BounceRefund fails a pending bank refund.
func (c *Client) BounceRefund(ctx context.Context, paymentKey string) (Payment, error) {
	return c.act(ctx, paymentKey, "bounce-refund")
}

// ResendWebhooks sends the events for a payment's current state again.
func (c *Client) ResendWebhooks(ctx context.Context, paymentKey string) (Payment, error) {
	return c.act(ctx, paymentKey, "resend-webhooks")
}

// Payment returns a payment's current state.
func (c *Client) Payment(ctx context.Context, paymentKey string) (Payment, error) {
	return c.send[Payment](ctx, http.MethodGet, "/payments/"+url.PathEscape(paymentKey), nil)
}

// Books returns one order's books.
func (c *Client) Books(ctx context.Context, orderID string) (Books, error) {
	return c.send[Books](ctx, http.MethodGet, "/orders/"+url.PathEscape(orderID), nil)
}

// ListBooks returns a page of every order's books.
func (c *Client) ListBooks(ctx context.Context, offset, limit int) ([]Books, error) {
	return c.send[[]Books](ctx, http.MethodGet, fmt.Sprintf("/orders?offset=%d&limit=%d", offset, limit), nil)
}

// Totals returns the sums over every order.
func (c *Client) Totals(ctx context.Context) (Totals, error) {
	return c.send[Totals](ctx, http.MethodGet, "/totals", nil)
}

// Requests returns the logged requests. An empty orderID or operation matches all.
func (c *Client) Requests(ctx context.Context, orderID string, operation Operation) ([]Request, error) {
	query := url.Values{"orderId": {orderID}, "operation": {string(operation)}}
	return c.send[[]Request](ctx, http.MethodGet, "/requests?"+query.Encode(), nil)
}

// Inject adds a fault and returns its id.
func (c *Client) Inject(ctx context.Context, fault Fault) (int, error) {
	added, err := c.send[faultID](ctx, http.MethodPost, "/faults", fault)
	return added.ID, err
}

// AwaitHeld waits until a fault has at least count calls parked.
func (c *Client) AwaitHeld(ctx context.Context, id, count int) error {
	return c.do(ctx, http.MethodGet, fmt.Sprintf("/faults/%d/held?count=%d", id, count), nil)
}

// Release completes the calls that a fault has parked.
func (c *Client) Release(ctx context.Context, id int) error {
	return c.do(ctx, http.MethodPost, fmt.Sprintf("/faults/%d/release", id), nil)
}

// Clear removes a fault and releases its calls.
func (c *Client) Clear(ctx context.Context, id int) error {
	return c.do(ctx, http.MethodDelete, fmt.Sprintf("/faults/%d", id), nil)
}

// ClearFaults removes every fault and releases every call.
func (c *Client) ClearFaults(ctx context.Context) error {
	return c.do(ctx, http.MethodDelete, "/faults", nil)
}

// Settings returns the current settings.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	return c.send[Settings](ctx, http.MethodGet, "/settings", nil)
}

// Configure reads the settings, edits them and writes them back.
func (c *Client) Configure(ctx context.Context, edit func(*Settings)) error {
	settings, err := c.Settings(ctx)
	if err != nil {
		return err
	}
	edit(&settings)
	return c.do(ctx, http.MethodPatch, "/settings", settings)
}

// Now is the time on the simulator's clock.
func (c *Client) Now(ctx context.Context) (time.Time, error) {
	reading, err := c.send[clockReading](ctx, http.MethodGet, "/clock", nil)
	return reading.Now, err
}

// Advance moves the simulator's clock and returns the new time.
func (c *Client) Advance(ctx context.Context, by time.Duration) (time.Time, error) {
	reading, err := c.send[clockReading](ctx, http.MethodPost, "/clock", clockChange{duration(by)})
	return reading.Now, err
}

// DeliverWebhooks sends the webhooks that are due and returns how many were tried.
func (c *Client) DeliverWebhooks(ctx context.Context) (int, error) {
	sent, err := c.send[deliveries](ctx, http.MethodPost, "/webhooks/deliver", nil)
	return sent.Tried, err
}

func (c *Client) act(ctx context.Context, paymentKey, action string) (Payment, error) {
	return c.send[Payment](ctx, http.MethodPost, "/payments/"+url.PathEscape(paymentKey)+"/"+action, nil)
}

func (c *Client) do(ctx context.Context, method, path string, input any) error {
	_, err := c.send[struct{}](ctx, method, path, input)
	return err
}

func (c *Client) send[Out any](ctx context.Context, method, path string, input any) (output Out, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("simulator: %s %s: %w", method, path, err)
		}
	}()
	var body io.Reader
	if input != nil {
		body = bytes.NewReader(encode(input))
	}
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+"/sim"+path, body)
	if err != nil {
		return output, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return output, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return output, err
	}
	if response.StatusCode != http.StatusOK {
		refused := &Error{Status: response.StatusCode}
		if json.Unmarshal(answer, refused) != nil {
			refused.Code, refused.Message = response.Status, string(answer)
		}
		return output, refused
	}
	err = json.Unmarshal(answer, &output)
	return output, err
}
