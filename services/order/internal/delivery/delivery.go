// Package delivery sends events to the merchant's endpoints, signed as Standard Webhooks, until
// each is accepted or three days have passed.
package delivery

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/delivery/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/vault"
)

// The stored statuses: the names of orderv1.DeliveryStatus without their prefix.
const (
	pending   = "PENDING"
	succeeded = "SUCCEEDED"
	failed    = "FAILED"

	statusPrefix = "DELIVERY_STATUS_"
)

// Deps are what a Courier works with.
type Deps struct {
	DB    *database.DB
	Vault vault.Vault
	Now   func() time.Time
	Rand  io.Reader
	// Payload returns the body to send for an event.
	Payload func(ctx context.Context, eventID string) ([]byte, error)
	// AllowPrivate lets endpoints be on private addresses, and use plain http.
	AllowPrivate bool
}

// Courier keeps the endpoints and their deliveries.
type Courier struct {
	deps     Deps
	queries  *sqlgen.Queries
	client   *http.Client
	inserter *river.Client[*sql.Tx]
}

// New returns a Courier. Nothing is sent until Run.
func New(deps Deps) (*Courier, error) {
	inserter, err := river.NewClient(deps.DB.QueueDriver(), &river.Config{FetchCooldown: fetchCooldown})
	if err != nil {
		return nil, fmt.Errorf("open the delivery queue: %w", err)
	}
	return &Courier{deps: deps, queries: sqlgen.New(deps.DB), client: newClient(deps.AllowPrivate), inserter: inserter}, nil
}

// Enqueue queues a batch of events for the endpoints that want them. It is an event.Follower.
func (c *Courier) Enqueue(ctx context.Context, tx *sql.Tx, batch event.Batch) error {
	queries := sqlgen.New(tx)
	endpoints, err := queries.ListEndpoints(ctx)
	if err != nil {
		return fmt.Errorf("list endpoints: %w", err)
	}
	for _, endpoint := range endpoints {
		created, err := queries.CreateDeliveries(ctx, sqlgen.CreateDeliveriesParams{
			EndpointID: endpoint.ID, EventTypes: endpoint.EventTypes, After: batch.After, Through: batch.Through, Now: c.deps.Now().UnixMicro(),
		})
		if err == nil {
			err = c.insertJobs(ctx, tx, endpoint.ID, 1, created...)
		}
		if err != nil {
			return fmt.Errorf("queue deliveries: %w", err)
		}
	}
	return nil
}

// Replay sends a delivery again now, whatever its status, and gives it three more days. It runs
// alongside in the same transaction.
func (c *Courier) Replay(ctx context.Context, id string, alongside func(tx database.Querier) error) error {
	tx, err := c.deps.DB.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // Does nothing after a commit.

	begun, err := sqlgen.New(tx).BeginRound(ctx, sqlgen.BeginRoundParams{ID: id, Now: c.deps.Now().UnixMicro()})
	if errors.Is(err, sql.ErrNoRows) {
		return noSuchDelivery()
	}
	if err == nil {
		err = c.insertJobs(ctx, tx, begun.EndpointID, begun.Round, id)
	}
	if err == nil {
		err = alongside(tx)
	}
	if err != nil {
		return fmt.Errorf("replay a delivery: %w", err)
	}
	return tx.Commit()
}

// Delivery returns one delivery.
func (c *Courier) Delivery(ctx context.Context, id string) (*orderv1.Delivery, error) {
	row, err := c.queries.GetDelivery(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, noSuchDelivery()
	}
	return deliveryMessage(row.Delivery, row.Endpoint), err
}

func noSuchDelivery() error {
	return problem.New(problem.NotFound, "no such delivery; they are kept for %d days", retentionDays)
}

// Deliveries returns up to size deliveries older than the delivery before, newest first. A zero
// argument leaves nothing out.
func (c *Courier) Deliveries(ctx context.Context, endpointID string, status orderv1.DeliveryStatus, before string, size int) ([]*orderv1.Delivery, error) {
	endpoints, err := c.queries.ListEndpoints(ctx)
	if err != nil {
		return nil, fmt.Errorf("list endpoints: %w", err)
	}
	statuses := []string{pending, succeeded, failed}
	if status != orderv1.DeliveryStatus_DELIVERY_STATUS_UNSPECIFIED {
		statuses = []string{strings.TrimPrefix(status.String(), statusPrefix)}
	}
	// A page from each endpoint and status, merged: one index then serves every filter, however
	// many rows the filter leaves out.
	var page []*orderv1.Delivery
	for _, endpoint := range endpoints {
		if endpointID != "" && endpointID != endpoint.ID {
			continue
		}
		for _, status := range statuses {
			rows, err := c.queries.ListDeliveries(ctx, sqlgen.ListDeliveriesParams{EndpointID: endpoint.ID, Status: status, ID: cmp.Or(before, "dlv_z"), Size: int64(size)})
			if err != nil {
				return nil, fmt.Errorf("list deliveries: %w", err)
			}
			for _, row := range rows {
				page = append(page, deliveryMessage(row, endpoint))
			}
		}
	}
	// A delivery whose status changed between two of the queries has been read twice.
	slices.SortFunc(page, func(a, b *orderv1.Delivery) int { return strings.Compare(b.GetDeliveryId(), a.GetDeliveryId()) })
	page = slices.CompactFunc(page, func(a, b *orderv1.Delivery) bool { return a.GetDeliveryId() == b.GetDeliveryId() })
	return page[:min(len(page), size)], nil
}

func deliveryMessage(row sqlgen.Delivery, endpoint sqlgen.Endpoint) *orderv1.Delivery {
	return &orderv1.Delivery{
		DeliveryId: row.ID, EndpointId: endpoint.ID, Url: endpoint.Url, EventId: row.EventID, EventType: row.EventType, OrderId: row.OrderID,
		Status:   orderv1.DeliveryStatus(orderv1.DeliveryStatus_value[statusPrefix+row.Status]),
		Attempts: int32(row.Attempts), ResponseStatus: int32(row.ResponseStatus), Error: row.Error,
		CreateTime:      pbtime.Micros(row.CreatedAt),
		LastAttemptTime: pbtime.Micros(row.LastAttemptAt.Int64),
		NextAttemptTime: pbtime.Micros(row.NextAttemptAt.Int64),
	}
}
