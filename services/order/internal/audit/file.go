package audit

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/audit/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

const lastVersion = 99_999_999

// file is all that the order service has about one orderId, as of one moment.
type file struct {
	row    sqlgen.ListOrdersRow // only its ID is set if no order is stored
	order  *lifecycle.Order     // nil if none is stored, or it cannot be read
	events []sqlgen.ListEventsRow
	cases  []lifecycle.CaseKind
}

// withPerson reports whether a case of one of these kinds waits for a person, or has had their answer.
func (f *file) withPerson(kinds ...lifecycle.CaseKind) bool {
	return slices.ContainsFunc(f.cases, func(kind lifecycle.CaseKind) bool { return slices.Contains(kinds, kind) })
}

// consistently runs reads that all see the database as it was at the first of them.
func consistently(ctx context.Context, db *database.DB, read func(tx database.Querier) error) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return fmt.Errorf("begin reading: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	return read(tx)
}

// measure counts the orders, and returns when the first was created.
func measure(ctx context.Context, q database.Querier) (orders int64, first time.Time, err error) {
	rows, err := sqlgen.New(q).ListOrders(ctx, sqlgen.ListOrdersParams{Size: pageSize})
	if err != nil {
		return 0, first, fmt.Errorf("read the first orders: %w", err)
	}
	for _, row := range rows {
		if order, err := orderdb.Decode(row.Body); err == nil {
			first = order.CreatedAt
			break
		}
	}
	orders, err = sqlgen.New(q).CountOrders(ctx)
	return orders, first, err
}

// readFiles returns up to size stored orders, from an id on.
func readFiles(ctx context.Context, db *database.DB, first string, size int32) (files []*file, err error) {
	err = consistently(ctx, db, func(tx database.Querier) error {
		rows, err := sqlgen.New(tx).ListOrders(ctx, sqlgen.ListOrdersParams{First: first, Size: size})
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			files = append(files, &file{row: row})
		}
		return fill(ctx, tx, files)
	})
	for _, f := range files {
		f.order, _ = orderdb.Decode(f.row.Body) // check reports one that cannot be read.
	}
	return files, err
}

// readFile returns the file of an orderId, whether or not such an order is stored.
func readFile(ctx context.Context, db *database.DB, orderID string) (*file, error) {
	files, err := readFiles(ctx, db, orderID, 1)
	if err != nil {
		return nil, err
	}
	if len(files) == 1 && files[0].row.ID == orderID {
		return files[0], nil
	}
	missing := &file{row: sqlgen.ListOrdersRow{ID: orderID}}
	return missing, fill(ctx, db, []*file{missing})
}

// fill adds the events and cases to files that are sorted by id.
func fill(ctx context.Context, q database.Querier, files []*file) error {
	first, last := files[0].row.ID, files[len(files)-1].row.ID
	byID := make(map[string]*file, len(files))
	for _, f := range files {
		byID[f.row.ID] = f
	}
	events, err := sqlgen.New(q).ListEvents(ctx, sqlgen.ListEventsParams{First: event.ID(first, 0), Last: event.ID(last, lastVersion)})
	if err != nil {
		return fmt.Errorf("read events: %w", err)
	}
	for _, e := range events {
		if f := byID[e.OrderID]; f != nil {
			f.events = append(f.events, e)
		}
	}
	cases, err := sqlgen.New(q).ListCases(ctx, sqlgen.ListCasesParams{First: first, Last: last})
	if err != nil {
		return fmt.Errorf("read cases: %w", err)
	}
	for _, c := range cases {
		if f := byID[c.OrderID]; f != nil {
			f.cases = append(f.cases, lifecycle.CaseKind(c.Kind))
		}
	}
	return nil
}
