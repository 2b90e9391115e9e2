package simulation

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"modernc.org/sqlite"
)

// storage is one service's database, in memory. A seed runs inside a transaction that is rolled back
// afterwards, and the product's transactions are savepoints in it. So one migrated database, with its
// statements compiled once, serves any number of seeds.
type storage struct {
	conn       driver.Conn
	statements map[string]driver.Stmt
	writer     *connection // whose transaction is open
}

func openStorage() (*storage, error) {
	conn, err := new(sqlite.Driver).Open("file::memory:?_pragma=foreign_keys(1)&_pragma=temp_store(memory)&_time_format=sqlite&_timezone=UTC")
	return &storage{conn: conn, statements: map[string]driver.Stmt{}}, err
}

func (s *storage) close() error {
	var err error
	for _, statement := range s.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, s.conn.Close())
}

type statement interface {
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (s *storage) prepare(query string) (statement, error) {
	if s.statements[query] == nil {
		prepared, err := s.conn.Prepare(query)
		if err != nil {
			return nil, err
		}
		s.statements[query] = prepared
	}
	prepared, _ := s.statements[query].(statement)
	return prepared, nil
}

func (s *storage) exec(query string, args ...driver.NamedValue) (driver.Result, error) {
	prepared, err := s.prepare(query)
	if err != nil {
		return nil, err
	}
	return prepared.ExecContext(context.Background(), args)
}

// must runs a statement that only a fault of the simulation itself can make fail.
func (s *storage) must(query string) {
	if _, err := s.exec(query); err != nil {
		panic(err)
	}
}

// query reads every row at once, so that no statement is open while its task sleeps.
func (s *storage) query(query string, args ...driver.NamedValue) (*table, error) {
	prepared, err := s.prepare(query)
	if err != nil {
		return nil, err
	}
	rows, err := prepared.QueryContext(context.Background(), args)
	if err != nil {
		return nil, err
	}
	result := &table{columns: rows.Columns()}
	for {
		row := make([]driver.Value, len(result.columns))
		if err := rows.Next(row); errors.Is(err, io.EOF) {
			return result, rows.Close()
		} else if err != nil {
			_ = rows.Close()
			return nil, err
		}
		result.rows = append(result.rows, row)
	}
}

func (s *storage) mustQuery(query string) [][]driver.Value {
	result, err := s.query(query)
	if err != nil {
		panic(err)
	}
	return result.rows
}

type table struct {
	columns []string
	rows    [][]driver.Value
}

func (t *table) Columns() []string { return t.columns }
func (*table) Close() error        { return nil }

func (t *table) Next(into []driver.Value) error {
	if len(t.rows) == 0 {
		return io.EOF
	}
	copy(into, t.rows[0])
	t.rows = t.rows[1:]
	return nil
}
