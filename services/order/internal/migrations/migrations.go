// Package migrations holds the order service's schema, written once for PostgreSQL and SQLite.
package migrations

import "embed"

// Files are the goose migrations.
//
//go:embed *.sql
var Files embed.FS
