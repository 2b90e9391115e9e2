package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/redisconn"
)

// checkDatabase returns the payment service's database, or nil if it cannot be reached.
func (c *doctorCommand) checkDatabase(ctx context.Context) *database.DB {
	const subject = "database"
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if c.forDev() {
		db, err := c.DataDir.openDatabase(ctx, config.Payment)
		if err != nil {
			c.fail(subject, err)
			return nil
		}
		c.ok(subject, fmt.Sprintf("SQLite in %s, for dev only", c.DataDir))
		return db
	}
	if c.DatabaseURL == "" {
		return nil // Reported with the settings.
	}

	db, err := database.OpenPostgres(ctx, string(c.DatabaseURL), string(config.Payment))
	if err != nil {
		c.fail(subject, err)
		return nil
	}
	var version string
	var readOnly, durable bool
	err = db.QueryRowContext(ctx, `SELECT current_setting('server_version'), current_setting('transaction_read_only') = 'on',
		current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off'`).Scan(&version, &readOnly, &durable)
	switch {
	case err != nil:
		c.fail(subject, err)
	case readOnly:
		c.fail(subject, errors.New("PostgreSQL is read-only: point "+config.Prefix+"DATABASE_URL at the primary"))
	case !durable:
		c.warn(subject, "PostgreSQL has fsync or synchronous_commit off, so a crash can lose paid orders")
	default:
		c.ok(subject, "PostgreSQL "+version)
	}
	return db
}

func (c *doctorCommand) checkRedis(ctx context.Context) {
	const subject = "redis"
	if c.RedisURL == "" {
		return // Built into dev, and otherwise reported with the settings.
	}
	client, err := redisconn.Open(string(c.RedisURL))
	if err != nil {
		c.fail(subject, err)
		return
	}
	defer client.Close()

	_ = client.Probe(ctx) // Connects, so that only a round trip is timed.
	start := time.Now()
	err = client.Probe(ctx)
	switch took := time.Since(start).Round(10 * time.Microsecond); {
	case err != nil:
		c.fail(subject, err)
	case took > c.RedisPatience/2:
		c.warn(subject, fmt.Sprintf("answers in %s, which is close to %sREDIS_PATIENCE", took, config.Prefix))
	default:
		c.ok(subject, "answers in "+took.String())
	}
}
