package audit_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestABusyShopPasses(t *testing.T) {
	t.Parallel()
	const buyers, orders = 4, 520 // More than one page of them.
	for _, layout := range []harness.Layout{harness.Dev, harness.Split} {
		t.Run(string(layout), func(t *testing.T) {
			t.Parallel()
			d := openShop(t, harness.Options{Layout: layout, Replicas: 1})
			var begun atomic.Int64
			group, ctx := errgroup.WithContext(t.Context())
			for range buyers {
				group.Go(func() (err error) {
					for n := begun.Add(1); n <= orders && err == nil; n = begun.Add(1) {
						err = shopOnce(ctx, d, n)
					}
					return err
				})
			}
			for ctx.Err() == nil && begun.Load() < orders {
				requirePasses(t, d, "--grace=60s")
			}
			require.NoError(t, group.Wait())
			require.Contains(t, requirePasses(t, d, "--grace=60s"), fmt.Sprintf("checked %d orders\n", orders))
		})
	}
}

// shopOnce buys a basket, and follows some of them up with a refund, a deposit or a cancel in Toss's dashboard.
func shopOnce(ctx context.Context, d *harness.Deployment, n int64) error {
	var payment tosssim.Checkout
	if n%10 == 0 {
		payment.Method = tosssim.MethodVirtualAccount
	}
	p, err := d.Begin(ctx, basket(), payment)
	if err != nil {
		return err
	}
	reply, err := p.Confirm(ctx, d.REST)
	if err != nil {
		return err
	}
	switch {
	case reply.Status != http.StatusOK:
		return fmt.Errorf("confirm: %s", reply)
	case reply.Text("status") == "ORDER_STATUS_CONFIRMING":
	case n%10 == 0:
		_, err = d.Toss.Deposit(ctx, p.PaymentKey)
	case n%10 == 1:
		_, err = d.Toss.Refund(ctx, tosssim.DashboardRefund{PaymentKey: p.PaymentKey, Amount: 1000})
	case n%10 == 2:
		_, err = d.REST.Do(ctx, http.MethodPost, "/v1/orders/"+p.OrderID+":cancel", JSON{"refundIfPaid": true})
	}
	return err
}

func TestOrdersInFlightPassWithoutGrace(t *testing.T) {
	t.Parallel()
	d := openShop(t, harness.Options{Settings: harness.Settings{"CONFIRM_WAIT": "2s"}})
	refunding := d.Pay(t, basket())
	confirming, err := d.Begin(t.Context(), basket(), tosssim.Checkout{})
	require.NoError(t, err)

	// Toss moves the money of both, and its replies do not come.
	confirm := inject(t, d, tosssim.Fault{Operation: tosssim.OpConfirm, AfterCharge: true, Hold: true})
	cancel := inject(t, d, tosssim.Fault{Operation: tosssim.OpCancel, AfterCharge: true, Hold: true})
	_, err = confirming.Confirm(t.Context(), d.REST)
	require.NoError(t, err)
	d.REST.Call(t, http.MethodPost, "/v1/orders/"+refunding.OrderID+":cancel", JSON{"refundIfPaid": true})
	require.NoError(t, d.Toss.AwaitHeld(t.Context(), confirm, 1))
	require.NoError(t, d.Toss.AwaitHeld(t.Context(), cancel, 1))

	requirePasses(t, d, "--grace=0s")
	require.NoError(t, d.Toss.ClearFaults(t.Context()))
}
