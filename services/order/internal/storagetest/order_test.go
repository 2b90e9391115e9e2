package storagetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/event"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/lifecycle"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/orderdb"
)

func (s store) order(id string) *lifecycle.Order {
	o := &lifecycle.Order{ID: id, Version: 1, Status: lifecycle.Pending, Reference: "booking-7"}
	s.commit(s.save(nil, o))
	return o
}

func next(o *lifecycle.Order, status lifecycle.Status) *lifecycle.Order {
	after := *o
	after.Version, after.Status = o.Version+1, status
	return &after
}

// save leaves the order due now.
func (s store) save(before, after *lifecycle.Order) write {
	body, err := orderdb.Encode(after)
	require.NoError(s, err)
	return func(tx database.Querier) error {
		return orderdb.Save(s.Context(), tx, &lifecycle.Change{Before: before, Order: after}, body, now)
	}
}

func (s store) due() []orderdb.Due {
	due, err := orderdb.ListDue(s.Context(), s.db, now, 10)
	require.NoError(s, err)
	return due
}

func TestOneWriterOfAVersionWins(t *testing.T) {
	eachStore(t, func(s store) {
		o := s.order("ord_1")
		require.ErrorIs(s, s.race(s.save(o, next(o, lifecycle.Confirming)), s.save(o, next(o, lifecycle.Expired))), database.ErrUnchanged)
		require.Equal(s, 1, s.number("SELECT count(*) FROM orders WHERE status = 'CONFIRMING'"))
	})
}

func TestAStaleReaderCannotPutAnOrderToRest(t *testing.T) {
	eachStore(t, func(s store) {
		o := s.order("ord_1")
		confirming := next(o, lifecycle.Confirming)
		rest := func(read *lifecycle.Order) write {
			return func(tx database.Querier) error { return orderdb.Reschedule(s.Context(), tx, read, time.Time{}) }
		}
		require.NoError(s, s.race(s.save(o, confirming), rest(o)))
		require.Len(s, s.due(), 1)
		s.commit(rest(confirming))
		require.Empty(s, s.due())
	})
}

func TestOneReplicaClaimsADueOrder(t *testing.T) {
	eachStore(t, func(s store) {
		s.order("ord_1")
		due := s.due()[0]
		var first, second bool
		claim := func(claimed *bool) write {
			return func(tx database.Querier) (err error) {
				*claimed, err = orderdb.Claim(s.Context(), tx, due, now.Add(time.Second))
				return err
			}
		}
		require.NoError(s, s.race(claim(&first), claim(&second)))
		require.Equal(s, [2]bool{true, false}, [2]bool{first, second})
		require.Equal(s, 1, s.number("SELECT version FROM orders"), "a claim makes nobody's write stale")
	})
}

func TestOneLiveOrderHoldsAReference(t *testing.T) {
	eachStore(t, func(s store) {
		a, b := s.order("ord_a"), s.order("ord_b")
		holder, confirmB := next(a, lifecycle.Confirming), s.save(b, next(b, lifecycle.Confirming))
		s.refused(problem.ReferenceInUse, s.race(s.save(a, holder), confirmB))
		s.commit(s.save(holder, next(holder, lifecycle.Pending)))
		s.commit(confirmB)
	})
}

func TestAnOrderIsInTheFailureLogOnce(t *testing.T) {
	eachStore(t, func(s store) {
		o := s.order("ord_1")
		for _, key := range []string{"a", "b"} {
			failed := next(o, lifecycle.Failed)
			failed.Failures = append(failed.Failures, lifecycle.Failure{PaymentKey: key})
			s.commit(s.save(o, failed))
			o = failed
		}
		require.Equal(s, 1, s.number("SELECT count(*) FROM failed_orders"))
	})
}

func (s store) openCase(id string, opened *bool) write {
	return func(tx database.Querier) (err error) {
		*opened, err = orderdb.OpenCase(s.Context(), tx, orderdb.Case{ID: id, OrderID: "ord_1", Cause: "tax", CreatedAt: now})
		return err
	}
}

func TestACauseHasOneCase(t *testing.T) {
	eachStore(t, func(s store) {
		var first, second bool
		require.NoError(s, s.race(s.openCase("case_1", &first), s.openCase("case_2", &second)))
		require.Equal(s, [2]bool{true, false}, [2]bool{first, second})
		require.Equal(s, 1, s.number("SELECT count(*) FROM cases"))
	})
}

func TestACaseKeepsItsFirstResolution(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.openCase("case_1", new(bool)))
		resolve := func(by string) write {
			return func(tx database.Querier) error {
				return orderdb.ResolveCase(s.Context(), tx, "ord_1", "tax", orderdb.Resolution{ResolvedAt: now, ResolvedBy: by})
			}
		}
		require.NoError(s, s.race(resolve("support"), resolve("hanbeon")))
		require.Equal(s, 1, s.number("SELECT count(*) FROM cases WHERE resolved_by = 'support'"))
	})
}

func (s store) event(version int64) write {
	return func(tx database.Querier) error {
		return event.Append(s.Context(), tx, event.Draft{ID: event.ID("ord_1", version), OrderID: "ord_1", At: now})
	}
}

func TestAVersionHasOneEvent(t *testing.T) {
	eachStore(t, func(s store) { require.True(s, database.IsUniqueViolation(s.race(s.event(1), s.event(1)))) })
}

func TestAPositionHasOneEvent(t *testing.T) {
	eachStore(t, func(s store) {
		s.commit(s.event(1))
		s.commit(s.event(2))
		require.True(s, database.IsUniqueViolation(s.try(s.statement("UPDATE events SET position = 1"))))
	})
}
