package database

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

// Waiters poll: a session blocked on the lock would hold a snapshot, and
// deadlock with a migration that builds an index concurrently.
const migrationLockPoll = 25 * time.Millisecond

// Migrate applies the goose migrations (*.sql at the root of migrations) that
// this database lacks. Replicas that start together take turns.
func (db *DB) Migrate(ctx context.Context, migrations fs.FS) error {
	dialect := goose.DialectSQLite3
	if db.Pool != nil {
		dialect = goose.DialectPostgres
	}
	provider, err := goose.NewProvider(dialect, db.DB, migrations, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("read migrations: %w", err)
	}
	return db.exclusively(ctx, func() error {
		applied, err := provider.Up(ctx)
		if err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
		if len(applied) > 0 && db.Pool != nil {
			slog.InfoContext(ctx, "migrated the database", "schema", db.schema, "version", applied[len(applied)-1].Source.Version)
		}
		return nil
	})
}

// MigrateQueue creates or upgrades River's tables.
func (db *DB) MigrateQueue(ctx context.Context) error {
	migrator, err := rivermigrate.New(db.queue, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return fmt.Errorf("read queue migrations: %w", err)
	}
	return db.exclusively(ctx, func() error {
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return fmt.Errorf("migrate queue: %w", err)
		}
		return nil
	})
}

// exclusively runs migrate while no other process migrates this schema.
func (db *DB) exclusively(ctx context.Context, migrate func() error) error {
	if db.asFound {
		return nil
	}
	if db.Pool == nil {
		return migrate() // An SQLite file has one owner.
	}
	// The lock lives as long as this session, which takes no place in the pool.
	session, err := pgx.ConnectConfig(ctx, db.Pool.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("connect to migrate: %w", err)
	}
	defer func() { _ = session.Close(context.WithoutCancel(ctx)) }()

	if err := db.lockMigrations(ctx, session); err != nil {
		return fmt.Errorf("wait for the migration lock: %w", err)
	}
	if err := db.ensureSchema(ctx, session); err != nil {
		return fmt.Errorf("create schema %s: %w", db.schema, err)
	}
	return migrate()
}

func (db *DB) lockMigrations(ctx context.Context, session *pgx.Conn) error {
	for {
		var locked bool
		err := session.QueryRow(ctx, "SELECT pg_try_advisory_lock(hashtext('hanbeon.migrate'), hashtext($1))", db.schema).Scan(&locked)
		if err != nil || locked {
			return err
		}
		time.Sleep(migrationLockPoll)
	}
}

// ensureSchema looks before it creates, because CREATE SCHEMA IF NOT EXISTS
// needs a privilege that a role confined to its own schema lacks.
func (db *DB) ensureSchema(ctx context.Context, session *pgx.Conn) error {
	var exists bool
	err := session.QueryRow(ctx, "SELECT EXISTS (SELECT 1 FROM pg_namespace WHERE nspname = $1)", db.schema).Scan(&exists)
	if err != nil || exists {
		return err
	}
	_, err = session.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{db.schema}.Sanitize())
	return err
}
