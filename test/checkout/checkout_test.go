// Package checkout_test follows one order from create to paid, counting calls to Toss, stock and
// events, since "paid" looks the same after one charge or two.
package checkout_test

import (
	"testing"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/scenario"
)

// suite's methods are the scenarios.
type suite struct{}

var paidOnce = []string{"order.created", "order.confirming", "order.paid"}

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCheckout(t *testing.T) {
	t.Parallel()
	scenario.Run(t, nil, suite{})
}
