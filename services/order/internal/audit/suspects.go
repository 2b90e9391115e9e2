package audit

import (
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pause"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

const (
	// When this many orders are under suspicion, they are settled before the audit goes on.
	maxSuspects = 10_000
	firstPause  = 250 * time.Millisecond

	// How long the audit waits for one answer: through failures, and through a full budget.
	maxFailures, maxWait = 6, 5 * time.Minute
)

// suspects holds, by orderId, the paymentKeys that Toss has listed for the order.
type suspects map[string][]string

// suspect has an order examined. It is kept for another look if anything is wrong with it now.
func (r *run) suspect(ctx context.Context, orderID string, paymentKeys ...string) error {
	if known, held := r.suspects[orderID]; held {
		r.suspects[orderID] = append(known, paymentKeys...)
		return nil
	}
	found, err := r.examine(ctx, orderID, paymentKeys)
	if len(found) > 0 {
		r.suspects[orderID] = paymentKeys
	}
	if err != nil || len(r.suspects) < maxSuspects {
		return err
	}
	return r.recheck(ctx)
}

// recheck examines the suspects again and again. Those that are wrong every time are reported.
func (r *run) recheck(ctx context.Context) error {
	total := int64(len(r.suspects))
	for waited := time.Duration(0); len(r.suspects) > 0; {
		if err := r.progress(orderv1.AuditStage_AUDIT_STAGE_RECHECK, total-int64(len(r.suspects)), total, false); err != nil {
			return err
		}
		wait := min(max(waited, firstPause), r.grace-waited)
		if err := pause.For(ctx, wait); err != nil {
			return err
		}
		waited += wait
		for _, orderID := range slices.Sorted(maps.Keys(r.suspects)) {
			found, err := r.examine(ctx, orderID, r.suspects[orderID])
			if err == nil && (len(found) == 0 || waited == r.grace) {
				delete(r.suspects, orderID)
				err = r.report(found)
			}
			if err != nil {
				return err
			}
		}
	}
	return r.progress(orderv1.AuditStage_AUDIT_STAGE_RECHECK, total, total, true)
}

// examine checks an order against lookups. The two are of one moment only if the order stood still
// while Toss was asked; otherwise both are read again.
func (r *run) examine(ctx context.Context, orderID string, paymentKeys []string) (findings, error) {
	f, err := readFile(ctx, r.db, orderID)
	for err == nil {
		request := &paymentv1.InspectOrderRequest{OrderId: orderID, PaymentKeys: paymentKeys}
		if f.order != nil && f.order.PaymentKey != "" {
			request.PaymentKeys = append(slices.Clip(paymentKeys), f.order.PaymentKey)
		}
		var toss *paymentv1.Snapshot
		toss, err = patiently(ctx, func() (*paymentv1.Snapshot, time.Duration, error) {
			reply, err := r.toss.InspectOrder(ctx, request)
			return reply.GetSnapshot(), reply.GetRetryAfter().AsDuration(), err
		})
		if err != nil {
			break
		}
		version := f.row.Version
		if f, err = readFile(ctx, r.db, orderID); err == nil && f.row.Version == version {
			return f.check(toss, r.now()), nil
		}
	}
	return nil, err
}

// patiently repeats a call to the payment service while it asks to wait, or is unavailable.
func patiently[Reply any](ctx context.Context, call func() (Reply, time.Duration, error)) (reply Reply, err error) {
	var wait, waited time.Duration
	for failures := 0; ; waited += wait {
		reply, wait, err = call()
		switch {
		case err == nil && wait <= 0, err != nil && status.Code(err) != codes.Unavailable:
			return reply, err
		case failures == maxFailures && err != nil:
			return reply, problem.New(problem.Unavailable, "the audit cannot go on: %s", status.Convert(err).Message())
		case waited > maxWait:
			return reply, problem.New(problem.Unavailable, "the audit cannot go on: for %s Toss has been out of reach, or checkouts have used its whole budget", maxWait)
		case err != nil:
			wait = firstPause << failures
			failures++
		}
		if err := pause.For(ctx, wait); err != nil {
			return reply, err
		}
	}
}
