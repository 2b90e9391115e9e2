package resilience_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// The four commits of a confirm, in order, as gateTriggers names them. The call to Toss comes between the second and third.
const (
	orderConfirming = "CONFIRMING"
	attemptCounted  = "attempt pending"
	answerStored    = "attempt settled"
	orderPaid       = "PAID"
)

// gateTriggers make each of those commits wait for an advisory lock, which a test can hold.
// The triggers are deferred, so a transaction waits inside COMMIT and its fate is the test's to choose.
const gateTriggers = `
CREATE FUNCTION public.gate_order() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
	PERFORM pg_advisory_xact_lock_shared(hashtext(NEW.id), hashtext(NEW.status));
	RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER gate AFTER UPDATE ON "order".orders
	INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.gate_order();

CREATE FUNCTION public.gate_payment() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
	PERFORM pg_advisory_xact_lock_shared(hashtext(NEW.order_id),
		hashtext(CASE WHEN NEW.pending_since IS NULL THEN 'attempt settled' ELSE 'attempt pending' END));
	RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER gate AFTER INSERT OR UPDATE ON payment.records
	INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.gate_payment();`

// holdInCommit starts a confirm and returns once it waits inside the given commit.
// release lets that commit land, or rolls it back.
func (s shop) holdInCommit(t *testing.T, p harness.Purchase, commit string, lands bool) (release func()) {
	t.Helper()
	gate := s.sql(t)
	_, err := gate.Exec(t.Context(), `SELECT pg_advisory_lock(hashtext($1), hashtext($2))`, p.OrderID, commit)
	require.NoError(t, err)
	confirmAndForget(t, s.REST, p)

	const waiting = `FROM pg_locks WHERE locktype = 'advisory' AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`
	await(t, "the confirm reaches "+commit, func() (reached bool) {
		require.NoError(t, gate.QueryRow(t.Context(), `SELECT count(*) > 0 `+waiting).Scan(&reached))
		return reached
	})
	return func() {
		if !lands {
			_, err := gate.Exec(t.Context(), `SELECT pg_terminate_backend(pid, 60000) `+waiting)
			require.NoError(t, err)
		}
		require.NoError(t, gate.Close(t.Context()))
	}
}

// One order is stopped on each side of each commit and of the charge, and then a single kill strikes them all.
func TestKillBetweenAnyTwoCommits(t *testing.T) {
	t.Parallel()
	for name, victimsOf := range map[string]func(shop) []*harness.Process{
		"order":   func(s shop) []*harness.Process { return s.Orders },
		"payment": func(s shop) []*harness.Process { return s.Payments },
		"both":    func(s shop) []*harness.Process { return []*harness.Process{s.Payments[0], s.Orders[0]} },
	} {
		t.Run(name, func(t *testing.T) {
			takeTurn(t)
			s := openShop(t, harness.Options{Layout: harness.Split, Replicas: 1})
			_, err := s.sql(t).Exec(t.Context(), gateTriggers)
			require.NoError(t, err)

			var purchases []harness.Purchase
			var releases []func()
			for _, afterCharge := range []bool{false, true} {
				p := s.begin(t)
				purchases, releases = append(purchases, p), append(releases, s.holdInToss(t, s.REST, p, afterCharge))
			}
			var neverBegun harness.Purchase
			for _, commit := range []string{orderConfirming, attemptCounted, answerStored, orderPaid} {
				for _, lands := range []bool{false, true} {
					// A product of its own, because a waiting commit keeps its product's row locked.
					p := s.beginNewProduct(t, fmt.Sprint("cup-", len(releases)))
					releases = append(releases, s.holdInCommit(t, p, commit, lands))
					if commit == orderConfirming && !lands {
						neverBegun = p
					} else {
						purchases = append(purchases, p)
					}
				}
			}

			for _, victim := range victimsOf(s) {
				victim.Kill()
			}
			for _, release := range releases {
				release()
			}
			harness.StartAll(t, victimsOf(s)...)
			restarted := time.Now()
			s.awaitPaid(t, purchases...)
			t.Logf("%d orders settled %v after the restart", len(purchases), time.Since(restarted).Round(time.Millisecond))
			require.Less(t, time.Since(restarted), 15*time.Second+slack)

			// The confirm that left no trace charged nothing, and works when the buyer repeats it.
			if name != "payment" {
				require.Zero(t, s.books(t, neverBegun).Calls.API())
			}
			s.confirm(t, neverBegun)
			s.requireSoldOnce(t, append(purchases, neverBegun)...)
		})
	}
}

func (s shop) beginNewProduct(t *testing.T, productID string) harness.Purchase {
	t.Helper()
	s.addProduct(t, productID)
	p, err := s.Begin(t.Context(), oneOf(productID), tosssim.Checkout{})
	require.NoError(t, err)
	return p
}

// paymentRows returns all that the payment service has stored about its orders.
func (s shop) paymentRows(t *testing.T) (rows string) {
	t.Helper()
	require.NoError(t, s.sql(t).QueryRow(t.Context(), `SELECT string_agg(body, E'\n' ORDER BY order_id) FROM payment.records`).Scan(&rows))
	return rows
}
