// Package idempotency makes a request that is repeated under its Idempotency-Key take effect once.
//
// A handler that creates something answers from Replayed if it can, and otherwise calls Record in the
// transaction that creates it. A handler that is safe to repeat need do nothing. Keys never expire,
// because a forgotten one could refund twice.
package idempotency

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/idempotency/sqlgen"
)

// errRaced rolls back the transaction of a request whose twin committed first.
var errRaced = errors.New("another request has just used this Idempotency-Key")

// Request is a request with an Idempotency-Key.
type Request struct {
	Caller string
	Key    string
	Digest []byte // of the method and body
	At     time.Time
}

type use struct {
	Request
	id       []byte
	replayed bool
	resource string
	recorded atomic.Bool
}

type contextKey struct{}

// Run calls handle for a request, unless its key has been used for a different one.
func Run(ctx context.Context, db database.Querier, request Request, handle func(context.Context) (any, error)) (any, error) {
	first, err := look(ctx, db, request)
	if err != nil {
		return nil, err
	}
	ctx = context.WithValue(ctx, contextKey{}, first)
	reply, err := handle(ctx)
	if err == nil && !first.recorded.Load() {
		err = Record(ctx, db, "")
	}
	if err == nil || first.replayed {
		return reply, err
	}

	// A twin may have got in first, and used up what this request was then refused. If that cannot be
	// found out, the refusal is withheld: the caller would take it to mean that nothing was done.
	second, lookErr := look(ctx, db, request)
	switch {
	case lookErr != nil:
		return nil, lookErr
	case !second.replayed:
		return nil, err
	}
	return handle(context.WithValue(ctx, contextKey{}, second))
}

func look(ctx context.Context, db database.Querier, request Request) (*use, error) {
	id := sha256.Sum256([]byte(request.Caller + "\x00" + request.Key))
	row, err := sqlgen.New(db).Get(ctx, id[:])
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return &use{Request: request, id: id[:]}, nil
	case err != nil:
		return nil, fmt.Errorf("read idempotency key: %w", err)
	case !bytes.Equal(row.RequestHash, request.Digest):
		return nil, problem.New(problem.IdempotencyKeyReused, "this Idempotency-Key was used for a different request")
	}
	return &use{Request: request, replayed: true, resource: row.ResourceID}, nil
}

// Present reports whether the request has an Idempotency-Key.
func Present(ctx context.Context) bool { return ctx.Value(contextKey{}) != nil }

// Replayed reports whether a request with the same key and body has been carried out, and returns the
// resource that it recorded, if any.
func Replayed(ctx context.Context) (resourceID string, ok bool) {
	if u, keyed := ctx.Value(contextKey{}).(*use); keyed && u.replayed {
		return u.resource, true
	}
	return "", false
}

// Record stores the request's key, if it has one, with the resource that tx creates or changes.
func Record(ctx context.Context, tx database.Querier, resourceID string) error {
	u, keyed := ctx.Value(contextKey{}).(*use)
	if !keyed || u.replayed {
		return nil
	}
	u.recorded.Store(true)
	return sqlgen.New(database.Unless(tx, func() error { return errRaced })).Record(ctx, sqlgen.RecordParams{
		ID: u.id, RequestHash: u.Digest, ResourceID: resourceID, CreatedAt: u.At.UnixMicro(),
	})
}
