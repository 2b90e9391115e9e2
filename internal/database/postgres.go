package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/exaring/otelpgx"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
)

const (
	// Two replicas of all three services fit in PostgreSQL's default of 100 connections.
	defaultMaxConns       = 14
	defaultConnectTimeout = 5 * time.Second

	// No transaction waits on the network, so an idle one belongs to a frozen
	// process. The server ends it, which frees the stock rows it has locked.
	idleTransactionTimeout = "10s"
)

// ErrBadURL reports a connection string that cannot be parsed. It does not
// quote the string, which may hold a password.
var ErrBadURL = errors.New("not a PostgreSQL URL such as postgres://user:password@host:5432/database")

// OpenPostgres connects to url with schema as the only entry of the search
// path. The schema is created by the first migration.
func OpenPostgres(ctx context.Context, url, schema string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, ErrBadURL
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultMaxConns
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = defaultConnectTimeout
	}
	conn.RuntimeParams["search_path"] = pgx.Identifier{schema}.Sanitize()
	for name, value := range map[string]string{
		"application_name":                    "hanbeon-" + schema,
		"idle_in_transaction_session_timeout": idleTransactionTimeout,
		// PostgreSQL keeps a plan made while a table was small, so a new shop's first rush would read whole
		// tables until the next ANALYZE. Every statement here has an index, and none repays compiling.
		"enable_seqscan": "off",
		"jit":            "off",
	} {
		if _, set := conn.RuntimeParams[name]; !set {
			conn.RuntimeParams[name] = value
		}
	}
	// Spans hold the statement and never its parameters.
	conn.Tracer = otelpgx.NewTracer(otelpgx.WithMeterProvider(noop.NewMeterProvider()))

	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open PostgreSQL: %w", err)
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("reach PostgreSQL: %w", err)
	}
	reportConnections(pool, schema)
	db := stdlib.OpenDBFromPool(pool)
	return &DB{DB: db, Pool: pool, schema: schema, queue: riverdatabasesql.NewWithPgxListener(db, pool)}, nil
}

func reportConnections(pool *pgxpool.Pool, schema string) {
	meter := otel.Meter("hanbeon/database")
	gauge, _ := meter.Int64ObservableGauge("hanbeon.db.connections", metric.WithDescription("PostgreSQL connections of this process, by state."))
	_, _ = meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		stat := pool.Stat()
		for state, count := range map[string]int32{"in_use": stat.AcquiredConns(), "idle": stat.IdleConns(), "max": stat.MaxConns()} {
			observer.ObserveInt64(gauge, int64(count), metric.WithAttributes(attribute.String("schema", schema), attribute.String("state", state)))
		}
		return nil
	}, gauge)
}
