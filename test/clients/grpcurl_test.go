package clients_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/testenv"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestGrpcurlCompletesACheckout(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "grpcurl")
	d := harness.Start(t, harness.Options{})
	grpcurl := func(body string, target string) string {
		return shell{t: t, dir: t.TempDir()}.run("grpcurl", "-plaintext", "-H", "authorization: Bearer "+harness.APIKey, "-d", body, d.Orders[0].GRPCAddr, target)
	}
	services := grpcurl("", "list")
	require.Contains(t, services, "hanbeon.order.v1.OrderService")
	require.NotContains(t, services, "hanbeon.payment", "the public port serves nothing internal")

	created := grpcurl(`{"lines": [{"name": "머그컵", "unitPrice": 15000}]}`, "hanbeon.order.v1.OrderService/CreateOrder")
	orderID := gjson.Get(created, "orderId").Str
	payment, err := d.Toss.Authenticate(t.Context(), tosssim.Checkout{OrderID: orderID, Amount: 15000})
	require.NoError(t, err)
	confirmed := grpcurl(fmt.Sprintf(`{"orderId": %q, "paymentKey": %q, "amount": 15000}`, orderID, payment.PaymentKey), "hanbeon.order.v1.OrderService/ConfirmOrder")

	require.Equal(t, "ORDER_STATUS_PAID", gjson.Get(confirmed, "status").Str)
	books, err := d.Toss.Books(t.Context(), orderID)
	require.NoError(t, err)
	require.EqualValues(t, 15000, books.Balance)
}
