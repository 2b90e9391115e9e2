package simulation

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/orderlock"
)

const (
	// It is never renewed, so any holder that is held up for longer has lost it without knowing.
	leaseTime = 10 * time.Second
	lockWait  = 10 * time.Second
)

type lease struct{ until time.Time }

// Lock makes a process an orderlock.Locker.
func (p *process) Lock(ctx context.Context, orderID string) (func(), error) {
	for waited := time.Duration(0); ; {
		release, err := p.TryLock(ctx, orderID)
		if err == nil || waited >= lockWait || p.dead || p.quiet {
			return release, err
		}
		pause := min(max(waited, 20*time.Millisecond), lockWait-waited)
		p.sleep(pause)
		waited += pause
	}
}

func (p *process) TryLock(_ context.Context, orderID string) (func(), error) {
	if p.dead {
		return nil, errCrashed
	}
	if p.leases == nil {
		return func() {}, nil
	}
	switch held := p.leases[orderID]; {
	case held == nil:
	case !p.now.Before(held.until):
		p.reach(lockLapsed)
	case !p.strikes(lockFlushed):
		return nil, orderlock.ErrBusy
	}
	own := &lease{until: p.now.Add(leaseTime)}
	p.leases[orderID] = own
	return func() {
		if !p.dead && p.leases[orderID] == own {
			delete(p.leases, orderID)
		}
	}, nil
}
