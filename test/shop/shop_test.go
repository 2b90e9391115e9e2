// Package shop_test tests what an order buys and who may buy it: coupons, points, limits, nights,
// carts and tax, and the callers of the API.
package shop_test

import (
	"testing"

	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	"github.com/hanbeon-pay/hanbeon/test/scenario"
)

// suite's methods are the scenarios.
type suite struct{}

const frontEnd = "https://learn.example"

func TestMain(m *testing.M) { testenv.Main(m) }

func TestShop(t *testing.T) {
	t.Parallel()
	scenario.Run(t, harness.Settings{"SHIPPING_FEE": "3000", "FREE_SHIPPING_FROM": "50000", "ALLOWED_ORIGINS": frontEnd}, suite{})
}
