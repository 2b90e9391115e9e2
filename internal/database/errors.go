package database

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// sqliteError is the driver's error, matched by shape so that the driver is not linked.
type sqliteError interface {
	error
	Code() int
}

// SQLite's result codes. The low byte of an extended code is its primary code.
const (
	sqlitePrimaryMask = 0xff

	sqliteGeneric    = 1
	sqliteTooBig     = 18
	sqliteConstraint = 19
	sqliteMismatch   = 20
	sqliteRange      = 25

	sqlitePrimaryKey = 1555
	sqliteUnique     = 2067
)

// IsUniqueViolation reports whether err is the breach of a unique or primary key.
func IsUniqueViolation(err error) bool {
	state, code := classify(err)
	return state == "23505" || code == sqliteUnique || code == sqlitePrimaryKey
}

// IsConstraint reports whether err is the breach of any constraint.
func IsConstraint(err error) bool {
	state, code := classify(err)
	return strings.HasPrefix(state, "23") || code&sqlitePrimaryMask == sqliteConstraint
}

// IsStatementError reports whether the server refused this statement, so that
// running it again is likely to end the same way. It is false for passing
// faults: a lost connection, a shutdown, a deadlock, a full disk, a standby.
func IsStatementError(err error) bool {
	state, code := classify(err)
	switch code & sqlitePrimaryMask {
	case sqliteGeneric, sqliteTooBig, sqliteConstraint, sqliteMismatch, sqliteRange:
		return true
	}
	for _, passing := range []string{
		"08",    // connection exception
		"25",    // invalid transaction state, such as read-only after a failover
		"40",    // deadlock, serialization failure
		"53",    // out of disk, memory or connections
		"55P03", // lock not available
		"57",    // shutdown, statement canceled
		"58",    // I/O error
	} {
		if strings.HasPrefix(state, passing) {
			return false
		}
	}
	return state != ""
}

// classify returns PostgreSQL's SQLSTATE or SQLite's result code for a failed
// statement. An error that ends or refuses a whole session has neither.
func classify(err error) (state string, code int) {
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.SeverityUnlocalized != "FATAL" {
		return pg.Code, 0
	}
	if lite, ok := errors.AsType[sqliteError](err); ok {
		return "", lite.Code()
	}
	return "", 0
}
