package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// Pipeline is Transact in fewer round trips. On PostgreSQL it holds statements back until work needs
// a result, and sends what is left with the commit, so their row locks never wait on the network.
// A statement's error may therefore come from a later call or from Pipeline itself: use Conditional
// to give it a meaning. The first error is the one returned, and nothing is committed after it.
func (db *DB) Pipeline(ctx context.Context, work func(tx Querier) error) error {
	if db.Pool == nil { // SQLite has no round trips to save.
		return db.Transact(ctx, work)
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return fmt.Errorf("begin transaction: %w", err)
	}
	defer conn.Close() // The pool drops a connection whose transaction is still open.

	p := &pipeline{conn: conn}
	if err = work(p); err == nil {
		p.commit(ctx)
	} else if len(p.held) > 0 { // One of them may have failed first, and be the real cause.
		p.flush(ctx)
	}
	if err = cmp.Or(p.failure, err); err != nil && p.begun {
		_, _ = conn.ExecContext(ctx, "ROLLBACK")
	}
	return err
}

type pipeline struct {
	conn    *sql.Conn
	held    []*heldStatement
	begun   bool
	failure error
}

// heldStatement is also its own sql.Result, and asking for that sends it.
type heldStatement struct {
	query   string
	args    []any
	explain func(error) error
	flush   func() error
	rows    int64
}

func (s *heldStatement) LastInsertId() (int64, error) { return 0, errors.ErrUnsupported }

func (s *heldStatement) RowsAffected() (int64, error) {
	err := s.flush()
	return s.rows, err
}

func (p *pipeline) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return p.hold(ctx, query, args, nil)
}

func (p *pipeline) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return p.conn.QueryContext(p.flush(ctx), query, args...)
}

func (p *pipeline) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return p.conn.QueryRowContext(p.flush(ctx), query, args...)
}

func (p *pipeline) PrepareContext(context.Context, string) (*sql.Stmt, error) {
	return nil, errors.ErrUnsupported
}

func (p *pipeline) hold(ctx context.Context, query string, args []any, explain func(error) error) (sql.Result, error) {
	statement := &heldStatement{query: query, args: args, explain: explain, flush: func() error { return context.Cause(p.flush(ctx)) }}
	p.held = append(p.held, statement)
	return statement, p.failure
}

// flush sends what is held, inside the transaction. It returns the context for the next query, which
// has ended if the transaction has failed, so that nothing can run outside it.
func (p *pipeline) flush(ctx context.Context) context.Context {
	if !p.begun {
		p.held, p.begun = append([]*heldStatement{{query: "BEGIN"}}, p.held...), true
	}
	if p.send(ctx); p.failure != nil {
		ended, end := context.WithCancelCause(ctx)
		end(p.failure)
		return ended
	}
	return ctx
}

// commit needs no BEGIN if nothing has been sent yet: one batch is one transaction.
func (p *pipeline) commit(ctx context.Context) {
	if p.begun {
		p.held = append(p.held, &heldStatement{query: "COMMIT"})
	}
	p.send(ctx)
}

func (p *pipeline) send(ctx context.Context) {
	statements := p.held
	if p.held = nil; p.failure != nil || len(statements) == 0 {
		return
	}
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.query, s.args...)
	}
	p.failure = p.conn.Raw(func(conn any) error {
		results := conn.(*stdlib.Conn).Conn().SendBatch(ctx, &batch)
		defer results.Close()
		for _, s := range statements {
			tag, err := results.Exec()
			if s.rows = tag.RowsAffected(); err != nil {
				return s.failed(err)
			}
			if s.query == "COMMIT" && tag.String() == "ROLLBACK" { // work has ignored a query's error
				return pgx.ErrTxCommitRollback
			}
		}
		return results.Close()
	})
}

func (s *heldStatement) failed(err error) error {
	// Where is set if the division was a trigger's and not ours.
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && s.explain != nil && pg.Code == "22012" && pg.Where == "" {
		err = ErrUnchanged
	} else if _, named, ok := strings.Cut(s.query, "-- name: "); ok { // sqlc's first line
		name, _, _ := strings.Cut(named, " ")
		err = fmt.Errorf("%s: %w", name, err)
	}
	if s.explain != nil {
		return s.explain(err)
	}
	return err
}
