package backoffice

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const buyerEmail = "buyer@example.com"

func withBuyer(order harness.JSON) harness.JSON {
	order["buyer"] = harness.JSON{"email": buyerEmail}
	return order
}

func tryRefund(t testing.TB, client *harness.Client, orderID string, body harness.JSON) *harness.Reply {
	t.Helper()
	return client.With("Idempotency-Key", rand.Text()).Call(t, "POST", "/v1/orders/"+orderID+"/refunds", body)
}

func refund(t testing.TB, client *harness.Client, orderID string, amount int64) {
	t.Helper()
	reply := tryRefund(t, client, orderID, harness.JSON{"amount": amount})
	require.Equal(t, "REFUND_STATUS_SUCCEEDED", reply.Text("status"), reply)
}

// hire creates a member of staff, and returns a client that has signed in as them.
func hire(t testing.TB, d *harness.Deployment, login, role string) *harness.Client {
	t.Helper()
	password := d.REST.OK(t, "POST", "/v1/staff", harness.JSON{"login": login, "role": role}).Text("password")
	return d.REST.As(signIn(t, d, login, password).Text("credential"))
}

func signIn(t testing.TB, d *harness.Deployment, login, password string) *harness.Reply {
	t.Helper()
	return d.REST.As("").Call(t, "POST", "/v1/staff:signIn", harness.JSON{"login": login, "password": password})
}
