// Package orderdb stores orders under a version, with their due times and cases.
package orderdb

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb/sqlgen"
)

// NotFound is also the answer about somebody else's order.
func NotFound() error { return problem.New(problem.NotFound, "there is no such order") }

// Encode returns an order's stored form.
func Encode(o *lifecycle.Order) (string, error) {
	body, err := json.Marshal(o)
	return string(body), err
}

// Decode reads what Encode wrote.
func Decode(body string) (*lifecycle.Order, error) {
	var o lifecycle.Order
	if err := json.Unmarshal([]byte(body), &o); err != nil {
		return nil, fmt.Errorf("decode order: %w", err)
	}
	return &o, nil
}

// Get returns an order, or NOT_FOUND.
func Get(ctx context.Context, q database.Querier, id string) (*lifecycle.Order, error) {
	row, err := sqlgen.New(q).GetOrder(ctx, id)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, NotFound()
	case err != nil:
		return nil, fmt.Errorf("read order: %w", err)
	}
	o, err := Decode(row.Body)
	if err == nil {
		o.HasCart = row.HasCart
	}
	return o, err
}

// Save writes a changed order, encoded as body, if it still has the version that the change began with.
// If not, the transaction fails with database.ErrUnchanged.
func Save(ctx context.Context, tx database.Querier, change *lifecycle.Change, body string, dueAt time.Time) error {
	o, queries := change.Order, sqlgen.New(tx)
	if change.Before == nil {
		return queries.InsertOrder(ctx, sqlgen.InsertOrderParams{
			ID: o.ID, Version: o.Version, Status: string(o.Status), DueAt: micros(dueAt),
			CustomerID: text(o.CustomerID), Reference: text(o.Reference), Body: body,
		})
	}

	update := sqlgen.UpdateOrderParams{
		ID: o.ID, ReadVersion: change.Before.Version, Version: o.Version, Status: string(o.Status), DueAt: micros(dueAt),
		PaymentKey: text(o.PaymentKey), Body: body,
	}
	if o.Status.Live() {
		update.HeldReference = text(o.Reference)
	}
	if o.Payment != nil {
		update.ApprovalNumber = text(o.Payment.ApprovalNumber)
	}
	err := sqlgen.New(database.Conditional(tx, func(err error) error {
		if database.IsUniqueViolation(err) && !change.Before.Status.Live() {
			return referenceInUse()
		}
		return err
	})).UpdateOrder(ctx, update)
	if err != nil {
		return err
	}
	return indexOtherPayments(ctx, queries, change)
}

// indexOtherPayments lets the search and the failure log find the payments that a change has declined or not accepted.
func indexOtherPayments(ctx context.Context, queries *sqlgen.Queries, change *lifecycle.Change) error {
	o, failures := change.Order, change.Order.Failures[len(change.Before.Failures):]
	var aliases []string
	for _, decline := range o.Declines[len(change.Before.Declines):] {
		aliases = append(aliases, decline.PaymentKey)
	}
	for _, failure := range failures {
		aliases = append(aliases, failure.PaymentKey, cmp.Or(failure.ApprovalNumber, failure.PaymentKey))
	}
	for _, alias := range aliases {
		if err := queries.AddAlias(ctx, sqlgen.AddAliasParams{Alias: alias, OrderID: o.ID}); err != nil {
			return err
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return queries.MarkFailed(ctx, o.ID)
}

// CheckReference refuses a reference that another order holds now. It holds nothing.
func CheckReference(ctx context.Context, q database.Querier, reference string) error {
	holder, err := sqlgen.New(q).ReferenceHolder(ctx, reference)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return fmt.Errorf("look up reference: %w", err)
	}
	return referenceInUse().With("orderId", holder)
}

func referenceInUse() *problem.Error {
	return problem.New(problem.ReferenceInUse, "another order with this reference is being paid, or is paid")
}

func text(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func micros(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.UnixMicro())
}
