package storagetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/catalog"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/pricing"
)

const friday, saturday = "2027-03-05", "2027-03-06"

func (s store) product(kind pricing.Kind, stock int64) write {
	return func(tx database.Querier) error {
		return errOf(catalog.Put(s.Context(), tx, catalog.Product{ID: "p", Kind: kind, Price: 5_000, Stock: &stock}))
	}
}

func (s store) take(units int64) write {
	return func(tx database.Querier) error { return catalog.TakeStock(s.Context(), tx, "p", units) }
}

func (s store) book(rooms int64, dates ...string) write {
	var bookings []catalog.Booking
	for _, date := range dates {
		bookings = append(bookings, catalog.Booking{Date: date, Rooms: rooms})
	}
	return func(tx database.Querier) error { return catalog.Book(s.Context(), tx, "p", bookings) }
}

func TestAProductKeepsItsKindAndStock(t *testing.T) {
	eachStore(t, func(s store) {
		s.refused(problem.InvalidArgument, s.race(s.product(pricing.Goods, 1), s.product(pricing.Stay, 1)))
		s.commit(s.product(pricing.Goods, 9))
		require.Equal(s, 1, s.number("SELECT stock FROM products"))
	})
}

func TestTheLastUnitsAreSoldOnce(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Goods, 3))
		s.refused(problem.OutOfStock, s.race(s.take(2), s.take(2)))
		s.commit(s.take(1))
		require.Zero(s, s.number("SELECT stock FROM products"))
	})
}

func TestTheSchemaRefusesNegativeStock(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Goods, 0))
		require.True(s, database.IsConstraint(s.try(s.statement("UPDATE products SET stock = stock - 1"))))
	})
}

func TestTheLastRoomIsBookedOnce(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Stay, 1))
		s.refused(problem.DatesTaken, s.race(s.book(1, saturday), s.book(1, friday, saturday)))
		require.Equal(s, 1, s.number("SELECT sum(booked) FROM nights"), "the loser keeps no night")
		s.commit(s.book(-1, saturday))
		s.commit(s.book(1, friday, saturday))
	})
}

func TestANightsFirstBookingMustFitToo(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Stay, 2))
		s.refused(problem.DatesTaken, s.try(s.book(3, friday)))
		s.commit(s.book(2, friday))
	})
}

func TestABlockedNightIsNotBooked(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Stay, 2))
		s.refused(problem.DatesTaken, s.race(func(tx database.Querier) error {
			return errOf(catalog.PutNights(s.Context(), tx, "p", []catalog.NightTerms{{Date: friday, Blocked: true}}))
		}, s.book(1, friday)))
	})
}

func TestABookedRoomIsNotWithdrawn(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Stay, 1))
		s.refused(problem.DatesTaken, s.race(s.book(1, friday), func(tx database.Querier) error {
			return catalog.Adjust(s.Context(), tx, catalog.Adjustment{ID: "adj_1", ProductID: "p", Delta: -1, At: now})
		}))
	})
}

func TestSeveralProductsAreReadAtOnce(t *testing.T) {
	const awkward = `머그 "큰" \ <1>.a`
	eachStore(t, func(s store) {
		s.commit(s.product(pricing.Goods, 1))
		var found []catalog.Product
		s.commit(func(tx database.Querier) (err error) {
			if _, err = catalog.Put(s.Context(), tx, catalog.Product{ID: awkward, Kind: pricing.Goods}); err == nil {
				found, err = catalog.GetAll(s.Context(), tx, map[string]bool{awkward: true, "missing": true})
			}
			return err
		})
		require.Equal(s, []catalog.Product{{ID: awkward, Kind: pricing.Goods}}, found)
	})
}
