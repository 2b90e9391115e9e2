package simulation

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
	"time"
)

var errConnectionLost = errors.New("the connection to the database was lost")

// connection is a process's way to its storage, and where the database's faults strike. A task may
// sleep before or after a transaction but never inside one, so transactions are serial.
type connection struct {
	*process
	storage *storage
}

// Connect makes a connection its own driver.Connector.
func (c *connection) Connect(context.Context) (driver.Conn, error) { return new(*c), nil }
func (*connection) Driver() driver.Driver                          { return nil }
func (*connection) Close() error                                   { return nil }
func (*connection) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (*connection) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }

func (c *connection) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) {
	if err := c.before("BEGIN", nil); err != nil {
		return nil, err
	}
	c.storage.must("SAVEPOINT product")
	c.storage.writer = c
	return c, nil
}

func (c *connection) Commit() error {
	if err := c.before("COMMIT", nil); err != nil {
		return errors.Join(err, c.Rollback())
	}
	c.storage.must("RELEASE product")
	c.storage.writer = nil
	return c.after(true)
}

func (c *connection) Rollback() error {
	c.storage.must("ROLLBACK TO product")
	c.storage.must("RELEASE product")
	c.storage.writer = nil
	return nil
}

func (c *connection) ExecContext(_ context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	name := statementName(query)
	// River decides by the real clock whether to make this one, so it must not draw on the seed.
	if name == "NotificationInsertMany" {
		return c.storage.exec(query, args...)
	}
	if err := c.before(name, args); err != nil {
		return nil, err
	}
	result, err := c.storage.exec(query, args...)
	if err != nil {
		return nil, err
	}
	if written, _ := result.RowsAffected(); written == 0 && (name == "UpdateOrder" || name == "UpdateRecord") {
		c.reach(staleWrite)
	}
	return result, c.after(true)
}

func (c *connection) QueryContext(_ context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	name := statementName(query)
	// Other callers wait for this one on a real mutex, where the scheduler cannot see them.
	if name == "MeasureBacklog" {
		return c.storage.query(query, args...)
	}
	if err := c.before(name, args); err != nil {
		return nil, err
	}
	rows, err := c.storage.query(query, args...)
	if err != nil {
		return nil, err
	}
	return rows, c.after(false)
}

// statementName returns sqlc's name for a query.
func statementName(query string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(query, "-- name: "), " ")
	return name
}

func (c *connection) before(name string, args []driver.NamedValue) error {
	switch c.storage.writer {
	case nil:
		c.pause()
	case c:
		if !c.dead && c.strikes(crashedInCommit) {
			c.crash()
		}
	default:
		c.failf("%s runs %s outside the transaction that it has open", c.name, name)
	}
	if c.dead {
		return errCrashed
	}
	if c.verbose && !c.quiet {
		c.notef("%s: %s", c.name, name)
	}
	if c.strikes(statementFailed) {
		return errConnectionLost
	}
	return c.breakage.refuses(c.world, name, args)
}

// after follows a statement that has taken effect.
func (c *connection) after(wrote bool) error {
	if c.storage.writer == nil && wrote && c.strikes(commitAmbiguous) {
		return errConnectionLost
	}
	return nil
}

// refusal is a statement that the database will not run. It has the shape of SQLite's errors.
type refusal int

const (
	errGeneric    refusal = 1
	errConstraint refusal = 19
)

func (refusal) Error() string { return "the database refuses this statement" }
func (r refusal) Code() int   { return int(r) }

// breakage is a lasting fault: for a time, the database refuses some changes of an order.
type breakage struct {
	until    time.Time
	refusal  refusal
	events   []string
	giveBack bool
}

func (w *world) breakDatabase() {
	w.breakage = breakage{
		until:    w.now.Add(w.between(time.Minute, time.Hour)),
		refusal:  pick(&w.scheduler, errGeneric, errConstraint),
		events:   pick(&w.scheduler, []string{"order.paid"}, []string{"order.paid"}, []string{"order.partially_refunded", "order.refunded", "order.payment_declined"}),
		giveBack: w.chance(0.4),
	}
}

func (b *breakage) refuses(w *world, name string, args []driver.NamedValue) error {
	if w.quiet || !w.now.Before(b.until) {
		return nil
	}
	broken := b.giveBack && (name == "TakeFromCount" || name == "FreeNight")
	if name == "InsertEvent" {
		broken = slices.ContainsFunc(args, func(arg driver.NamedValue) bool {
			text, _ := arg.Value.(string)
			return slices.Contains(b.events, text)
		})
	}
	if !broken {
		return nil
	}
	w.reach(statementBroken)
	return b.refusal
}
