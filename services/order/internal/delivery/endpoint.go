package delivery

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/ids"
	"github.com/hanbeon-pay/hanbeon/internal/pbtime"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/delivery/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
)

// Each endpoint costs the sequencer a statement for every batch.
const maxEndpoints = 50

// CreateEndpoint stores an endpoint and a new secret for it, and returns its id.
func (c *Courier) CreateEndpoint(ctx context.Context, tx database.Querier, request *orderv1.CreateEndpointRequest) (string, error) {
	target, err := checkURL(request.GetUrl(), c.deps.AllowPrivate)
	if err != nil {
		return "", err
	}
	types, err := cleanTypes(request.GetEventTypes())
	if err != nil {
		return "", err
	}
	queries, now := sqlgen.New(tx), c.deps.Now()
	existing, err := queries.ListEndpoints(ctx)
	if err != nil {
		return "", fmt.Errorf("list endpoints: %w", err)
	}
	if len(existing) >= maxEndpoints {
		return "", problem.New(problem.InvalidArgument, "there are %d endpoints, which is the most; delete one first", maxEndpoints)
	}
	id := ids.New("ep_", now, c.deps.Rand)
	err = queries.CreateEndpoint(ctx, sqlgen.CreateEndpointParams{
		ID: id, Url: target, Description: request.GetDescription(), EventTypes: strings.Join(types, " "), CreatedAt: now.UnixMicro(),
	})
	if err != nil {
		return "", fmt.Errorf("create an endpoint: %w", err)
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	return id, c.deps.Vault.Put(ctx, tx, secretName(id), secret)
}

func secretName(endpointID string) string { return "endpoint/" + endpointID }

func cleanTypes(typed []string) (types []string, err error) {
	for _, name := range typed {
		name = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
		if !slices.Contains(lifecycle.EventTypes, lifecycle.EventType(name)) {
			return nil, problem.Invalid("eventTypes", "%q is none of %v", name, lifecycle.EventTypes)
		}
		types = append(types, name)
	}
	slices.Sort(types)
	return slices.Compact(types), nil
}

// Reveal returns an endpoint with its secret, for the caller who has just created it.
func (c *Courier) Reveal(ctx context.Context, id string) (*orderv1.Endpoint, error) {
	row, err := c.queries.GetEndpoint(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, problem.New(problem.NotFound, "the endpoint has been deleted")
	}
	if err != nil {
		return nil, fmt.Errorf("read an endpoint: %w", err)
	}
	secret, err := c.deps.Vault.Get(ctx, c.deps.DB, secretName(id))
	if err != nil {
		return nil, err
	}
	endpoint := endpointMessage(row)
	endpoint.Secret = "whsec_" + base64.StdEncoding.EncodeToString(secret)
	return endpoint, nil
}

// Endpoints returns every endpoint, oldest first, without secrets.
func (c *Courier) Endpoints(ctx context.Context) ([]*orderv1.Endpoint, error) {
	rows, err := c.queries.ListEndpoints(ctx)
	if err != nil {
		return nil, fmt.Errorf("list endpoints: %w", err)
	}
	endpoints := make([]*orderv1.Endpoint, len(rows))
	for i, row := range rows {
		endpoints[i] = endpointMessage(row)
	}
	return endpoints, nil
}

// DeleteEndpoint stops an endpoint's deliveries at once. There may be millions, so Purge deletes them.
func (c *Courier) DeleteEndpoint(ctx context.Context, id string) error {
	return c.deps.DB.Transact(ctx, func(tx database.Querier) error {
		deleted, err := sqlgen.New(tx).DeleteEndpoint(ctx, id)
		if err != nil {
			return fmt.Errorf("delete an endpoint: %w", err)
		}
		if deleted == 0 {
			return problem.New(problem.NotFound, "no such endpoint")
		}
		return c.deps.Vault.Delete(ctx, tx, secretName(id))
	})
}

func endpointMessage(row sqlgen.Endpoint) *orderv1.Endpoint {
	return &orderv1.Endpoint{
		EndpointId: row.ID, Url: row.Url, Description: row.Description, EventTypes: strings.Fields(row.EventTypes),
		CreateTime: pbtime.Micros(row.CreatedAt), FailingSince: pbtime.Micros(row.FailingSince.Int64),
	}
}
