// Package event reads the bodies that Toss posts. An event is only a claim about which payment
// to look up, so nothing is read from it but what identifies the payment and vouches for the sender.
package event

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
)

// The event types that can mean a change to a payment.
const (
	DepositCallback      = "DEPOSIT_CALLBACK"
	PaymentStatusChanged = "PAYMENT_STATUS_CHANGED"
	CancelStatusChanged  = "CANCEL_STATUS_CHANGED"
)

// Toss's longest identifier, the paymentKey, has 200 characters.
const maxFieldBytes = 512

// ErrUnused reports a well-formed event of a type that says nothing about a payment of ours.
var ErrUnused = errors.New("this event type is not used")

type envelope struct {
	EventType string          `json:"eventType"`
	Data      json.RawMessage `json:"data"`
}

type fields struct {
	OrderID            string `json:"orderId"`
	PaymentKey         string `json:"paymentKey"`
	TransactionKey     string `json:"transactionKey"`
	LastTransactionKey string `json:"lastTransactionKey"`
	Status             string `json:"status"`
	CancelStatus       string `json:"cancelStatus"`
	Secret             string `json:"secret"`
}

// Parse returns what body claims, as the question for the payment service. Its errors never quote the body.
func Parse(body []byte) (*paymentv1.VerifyEventRequest, error) {
	var outer envelope
	if err := decode(body, "the body", &outer); err != nil {
		return nil, err
	}
	switch outer.EventType {
	case "", DepositCallback: // The one event that is flat and does not name its type.
		return parseDeposit(body)
	case PaymentStatusChanged:
		return parsePayment(outer.Data)
	case CancelStatusChanged:
		return parseCancel(outer.Data)
	default:
		return nil, ErrUnused
	}
}

func parseDeposit(body []byte) (*paymentv1.VerifyEventRequest, error) {
	var f fields
	if err := decode(body, "the body", &f); err != nil {
		return nil, err
	}
	return checked(&paymentv1.VerifyEventRequest{
		EventType: DepositCallback, OrderId: f.OrderID, TransactionKey: f.TransactionKey,
		Status: f.Status, Secret: f.Secret, SecretRequired: true,
	}, "orderId", f.OrderID)
}

func parsePayment(data []byte) (*paymentv1.VerifyEventRequest, error) {
	var f fields
	if err := decode(data, "data", &f); err != nil {
		return nil, err
	}
	return checked(&paymentv1.VerifyEventRequest{
		EventType: PaymentStatusChanged, OrderId: f.OrderID, PaymentKey: f.PaymentKey,
		TransactionKey: f.LastTransactionKey, Status: f.Status, Secret: f.Secret,
	}, "data.orderId", f.OrderID)
}

func parseCancel(data []byte) (*paymentv1.VerifyEventRequest, error) {
	var f fields
	if err := decode(data, "data", &f); err != nil {
		return nil, err
	}
	return checked(&paymentv1.VerifyEventRequest{
		EventType: CancelStatusChanged, TransactionKey: f.TransactionKey, Status: f.CancelStatus,
	}, "data.transactionKey", f.TransactionKey)
}

// decode drops the decoder's own message, which can quote a piece of a secret.
func decode(text []byte, name string, into any) error {
	err := json.Unmarshal(text, into)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrongType.Field != "" {
		return fmt.Errorf("%s must be a string", wrongType.Field)
	}
	if err != nil {
		return fmt.Errorf("%s must be a JSON object", name)
	}
	return nil
}

// checked requires the key that finds the payment, and refuses text that is not fit for a query or a timeline.
func checked(claim *paymentv1.VerifyEventRequest, keyName, key string) (*paymentv1.VerifyEventRequest, error) {
	if key == "" {
		return nil, fmt.Errorf("%s is missing", keyName)
	}
	for _, field := range []struct{ name, value string }{
		{"orderId", claim.GetOrderId()},
		{"paymentKey", claim.GetPaymentKey()},
		{"transactionKey", claim.GetTransactionKey()},
		{"status", claim.GetStatus()},
		{"secret", claim.GetSecret()},
	} {
		if len(field.value) > maxFieldBytes || strings.ContainsFunc(field.value, unicode.IsControl) {
			return nil, fmt.Errorf("%s must be at most %d bytes, without control characters", field.name, maxFieldBytes)
		}
	}
	return claim, nil
}
