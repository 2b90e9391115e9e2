package catalog

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/catalog/sqlgen"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

// Night is one date in a stay's calendar.
type Night struct {
	Date      string
	Price     int64
	Blocked   bool
	Available *int64 // nil is unlimited
}

// NightTerms are what the merchant sets for a date.
type NightTerms struct {
	Date    string
	Price   *int64 // nil is the product's
	Blocked bool
}

// Booking is a change in the rooms booked on one night; negative rooms are freed.
type Booking struct {
	Date  string
	Rooms int64
}

// Calendar returns every night from first to last.
func (p *Product) Calendar(ctx context.Context, q database.Querier, first, last time.Time) ([]Night, error) {
	if err := p.requireStay(); err != nil {
		return nil, err
	}
	rows, err := sqlgen.New(q).ListNights(ctx, sqlgen.ListNightsParams{ProductID: p.ID, First: kst.Date(first), Last: kst.Date(last)})
	if err != nil {
		return nil, fmt.Errorf("read nights of %s: %w", p.ID, err)
	}
	var nights []Night
	for day := first; !day.After(last); day = day.Add(kst.Day) {
		row := sqlgen.Night{Night: kst.Date(day)}
		if len(rows) > 0 && rows[0].Night == row.Night {
			row, rows = rows[0], rows[1:]
		}
		nights = append(nights, p.night(row))
	}
	return nights, nil
}

func (p *Product) night(row sqlgen.Night) Night {
	night := Night{Date: row.Night, Price: p.Price, Blocked: row.Blocked}
	if row.Price != nil {
		night.Price = *row.Price
	}
	if row.Blocked {
		night.Available = new(int64(0))
	} else if p.Stock != nil {
		night.Available = new(max(0, *p.Stock-row.Booked))
	}
	return night
}

// CheckRooms refuses rooms that are not free now. It holds nothing.
func (n Night) CheckRooms(productID string, rooms int64) error {
	if n.Available != nil && *n.Available < rooms {
		return datesTaken(productID, n.Date)
	}
	return nil
}

// PutNights sets prices and blocks. Rooms that are booked stay booked.
func PutNights(ctx context.Context, tx database.Querier, productID string, nights []NightTerms) (Product, error) {
	p, err := lock(ctx, tx, productID)
	if err != nil {
		return p, err
	}
	if err := p.requireStay(); err != nil {
		return p, err
	}
	for _, n := range nights {
		err := sqlgen.New(tx).PutNight(ctx, sqlgen.PutNightParams{ProductID: productID, Night: n.Date, Price: n.Price, Blocked: n.Blocked})
		if err != nil {
			return p, fmt.Errorf("set %s of %s: %w", n.Date, productID, err)
		}
	}
	return p, nil
}

// Book takes and frees rooms. The caller rolls back on a refusal, so a stay gets every night or none.
func Book(ctx context.Context, tx database.Querier, productID string, bookings []Booking) error {
	p, err := lock(ctx, tx, productID)
	if err != nil {
		return err
	}
	capacity := int64(math.MaxInt64)
	if p.Stock != nil {
		capacity = *p.Stock
	}
	for _, b := range bookings {
		if b.Rooms < 0 {
			err = sqlgen.New(tx).FreeNight(ctx, sqlgen.FreeNightParams{ProductID: productID, Night: b.Date, Rooms: -b.Rooms})
		} else {
			vacant := database.Unless(tx, func() error { return datesTaken(productID, b.Date) })
			err = sqlgen.New(vacant).BookNight(ctx, sqlgen.BookNightParams{ProductID: productID, Night: b.Date, Rooms: b.Rooms, Capacity: capacity})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Product) requireStay() error {
	if p.Kind != pricing.Stay {
		return problem.Invalid("productId", "product %q is not a stay, so it has no nights", p.ID)
	}
	return nil
}

func datesTaken(productID, date string) error {
	return problem.New(problem.DatesTaken, "%q is not available on %s", productID, date).With("productId", productID).With("date", date)
}
