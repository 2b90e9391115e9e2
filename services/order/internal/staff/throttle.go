package staff

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/staff/sqlgen"
)

// Failed sign-ins allowed in one window. They are counted in the database, so the limits hold
// across replicas and while Redis is away.
const (
	throttleWindow = 15 * time.Minute

	failuresPerPair    = 10 // one account from one address
	failuresPerAddress = 100
	failuresPerAccount = 50
)

type limit struct {
	account, address string
	failures         int64
}

// limitsFor puts the account's own limit last. An attempt that an earlier limit refuses is not
// counted against it, so one address cannot lock a member out.
func limitsFor(login string, from netip.Addr) []limit {
	// Hashed, because people type passwords into the login field.
	account, address := digest(login), ratelimit.AddressKey(from)
	return []limit{
		{address: address, failures: failuresPerAddress},
		{account: account, address: address, failures: failuresPerPair},
		{account: account, failures: failuresPerAccount},
	}
}

// countAttempt counts a failure before the password is checked, so that guesses sent together
// cannot all slip under a limit.
func (d *Directory) countAttempt(ctx context.Context, limits []limit) error {
	now := d.now()
	for _, limit := range limits {
		counted, err := d.queries.CountAttempt(ctx, sqlgen.CountAttemptParams{
			Account: limit.account, Address: limit.address, Now: now.UnixMicro(), ExpiresAt: now.Add(throttleWindow).UnixMicro(),
		})
		if err != nil {
			return fmt.Errorf("count a sign-in: %w", err)
		}
		if counted.Attempts > limit.failures {
			refusal := problem.Throttled(time.UnixMicro(counted.ExpiresAt).Sub(now))
			refusal.Message = "too many failed sign-ins; wait, or have an admin reset the password"
			return refusal
		}
	}
	return nil
}

func (d *Directory) forgiveAttempt(ctx context.Context, limits []limit) error {
	for _, limit := range limits {
		if err := d.queries.ForgiveAttempt(ctx, sqlgen.ForgiveAttemptParams{Account: limit.account, Address: limit.address}); err != nil {
			return fmt.Errorf("count a sign-in: %w", err)
		}
	}
	return nil
}
