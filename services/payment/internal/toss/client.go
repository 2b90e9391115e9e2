// Package toss is the adapter between the provider port and the Toss Payments API.
// No other package knows Toss's URLs, bodies or codes.
package toss

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/payment/internal/provider"
)

// Config says where Toss is and how long to wait for it.
type Config struct {
	URL       string
	SecretKey string
	// Timeout covers a whole call, to the last byte of the reply.
	Timeout time.Duration
	// Transport carries the calls. Redirects are never followed.
	Transport http.RoundTripper
	Now       func() time.Time
}

// Client is the provider.Provider for Toss.
type Client struct {
	config        Config
	authorization string
	instruments   instruments
}

// New returns a client. It does not call Toss.
func New(config Config) *Client {
	config.URL = strings.TrimRight(config.URL, "/")
	return &Client{
		config:        config,
		authorization: "Basic " + base64.StdEncoding.EncodeToString([]byte(config.SecretKey+":")),
		instruments:   newInstruments(),
	}
}

var keyPrefix = regexp.MustCompile(`^(test|live)_g?sk_`)

// KeyPrefix returns the part of a secret key that says what kind it is, and is no secret.
func KeyPrefix(secretKey string) string { return keyPrefix.FindString(secretKey) }

// NewTransport returns a transport that keeps up to maxConns connections to Toss ready.
func NewTransport(connectTimeout time.Duration, maxConns int) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment, // A key's IP allowlist often means an egress proxy.
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
		MaxIdleConnsPerHost: maxConns,
		// Shorter than a load balancer's usual 60 s: a POST on a connection that it has just
		// closed would have an unknown outcome.
		IdleConnTimeout: 30 * time.Second,
	}
}

// Confirm charges an authenticated payment, or issues its virtual account.
func (c *Client) Confirm(ctx context.Context, request provider.ConfirmRequest) (*provider.Payment, provider.Reply) {
	// The key comes from a browser, and goes into a header.
	if clean(request.PaymentKey, maxKey) != request.PaymentKey {
		return nil, provider.Reply{Outcome: provider.Refused, Code: "INVALID_PAYMENT_KEY", Message: "This is not a paymentKey."}
	}
	return c.call(ctx, exchange{
		operation: opConfirm, path: "/v1/payments/confirm", idempotencyKey: request.IdempotencyKey,
		body: confirmBody{PaymentKey: request.PaymentKey, OrderID: request.OrderID, Amount: request.Amount},
	}, parsePayment)
}

// Cancel returns money, or closes an account that holds none.
func (c *Client) Cancel(ctx context.Context, request provider.CancelRequest) (*provider.Payment, provider.Reply) {
	body := cancelBody{
		CancelReason:     tagReason(request.Reason, request.Reference),
		CancelAmount:     request.Amount,
		TaxFreeAmount:    request.TaxFreeAmount,
		RefundableAmount: request.Balance,
	}
	sent := exchange{operation: opCancel, path: paymentPath(request.PaymentKey) + "/cancel", idempotencyKey: request.IdempotencyKey}
	if account := request.RefundAccount; account != nil {
		body.RefundReceiveAccount = &refundAccountBody{Bank: account.BankCode, AccountNumber: account.Number, HolderName: account.HolderName}
		sent.private = []string{account.Number, account.HolderName}
	}
	sent.body = body
	return c.call(ctx, sent, parsePayment)
}

// LookUp reads a payment. It goes by paymentKey, because widget keys cannot look up an orderId.
func (c *Client) LookUp(ctx context.Context, paymentKey string) (*provider.Payment, provider.Reply) {
	return c.call(ctx, exchange{operation: opLookUp, path: paymentPath(paymentKey)}, parsePayment)
}

// Transactions reads one page of the transaction list.
func (c *Client) Transactions(ctx context.Context, query provider.TransactionQuery) ([]provider.Transaction, provider.Reply) {
	values := url.Values{
		"startDate": {query.Start.In(kst.Zone).Format(localTime)},
		"endDate":   {query.End.Add(-time.Second).In(kst.Zone).Format(localTime)}, // Toss includes the last second.
		"limit":     {strconv.Itoa(query.Limit)},
	}
	if query.After != "" {
		values.Set("startingAfter", query.After)
	}
	return c.call(ctx, exchange{operation: opTransactions, path: "/v1/transactions?" + values.Encode()}, parseTransactions)
}

// Settlements reads one page of the settlement list.
func (c *Client) Settlements(ctx context.Context, query provider.SettlementQuery) ([]provider.Settlement, provider.Reply) {
	path := fmt.Sprintf("/v1/settlements?dateType=soldDate&startDate=%[1]s&endDate=%[1]s&page=%d&size=%d", query.Date, query.Page, query.Limit)
	return c.call(ctx, exchange{operation: opSettlements, path: path}, parseSettlements)
}

// StatusOf reads one of Toss's status words.
func (*Client) StatusOf(word string) provider.Status { return statusOf(word) }

// KnowsEvent reports whether name is one of Toss's webhooks about payments.
func (*Client) KnowsEvent(name string) bool {
	return name == "PAYMENT_STATUS_CHANGED" || name == "DEPOSIT_CALLBACK" || name == "CANCEL_STATUS_CHANGED"
}

// paymentPath escapes dots too, so that a forged key such as ".." cannot name another resource.
func paymentPath(paymentKey string) string {
	return "/v1/payments/" + strings.ReplaceAll(url.PathEscape(paymentKey), ".", "%2E")
}

type confirmBody struct {
	PaymentKey string `json:"paymentKey"`
	OrderID    string `json:"orderId"`
	Amount     int64  `json:"amount"`
}

// No amount is ever omitted: without cancelAmount, Toss refunds everything.
type cancelBody struct {
	CancelReason         string             `json:"cancelReason"`
	CancelAmount         int64              `json:"cancelAmount"`
	TaxFreeAmount        int64              `json:"taxFreeAmount"`
	RefundableAmount     int64              `json:"refundableAmount"`
	RefundReceiveAccount *refundAccountBody `json:"refundReceiveAccount,omitempty"`
}

type refundAccountBody struct {
	Bank          string `json:"bank"`
	AccountNumber string `json:"accountNumber"`
	HolderName    string `json:"holderName"`
}
