package scenario

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/test/harness"
)

// Call is a POST that has not been sent yet.
type Call struct {
	Client *harness.Client
	Path   string
	Body   any
}

// By returns the call as another client makes it.
func (c Call) By(client *harness.Client) Call { return Call{client, c.Path, c.Body} }

// Keyed returns the call with an Idempotency-Key.
func (c Call) Keyed(key string) Call { return c.By(c.Client.With("Idempotency-Key", key)) }

// Times returns copies of the call.
func (c Call) Times(count int) []Call { return slices.Repeat([]Call{c}, count) }

// Send makes the call.
func (c Call) Send(t *testing.T) *harness.Reply {
	t.Helper()
	return c.Client.Call(t, http.MethodPost, c.Path, c.Body)
}

// Race sends the calls at the same moment, and returns their replies in order. A deployment's load
// balancer takes its replicas in turn.
func Race(t *testing.T, calls ...Call) []*harness.Reply {
	t.Helper()
	replies, failures := make([]*harness.Reply, len(calls)), make([]error, len(calls))
	start := make(chan struct{})
	var racers sync.WaitGroup
	for i, call := range calls {
		racers.Go(func() {
			<-start
			replies[i], failures[i] = call.Client.Do(t.Context(), http.MethodPost, call.Path, call.Body)
		})
	}
	close(start)
	racers.Wait()
	for _, err := range failures {
		require.NoError(t, err)
	}
	return replies
}

// Contest has the buyers of all the orders confirm a card at once. Exactly winners of them must be
// charged, with one call each, and the rest refused without any call to Toss. It returns the paid orders.
func Contest(t *testing.T, orders []*Order, winners int, refusal string) (paid []*Order) {
	t.Helper()
	calls := make([]Call, len(orders))
	for i, o := range orders {
		calls[i] = o.Confirmation(o.Authenticate(Card))
	}
	for i, reply := range Race(t, calls...) {
		o := orders[i]
		books := o.Books()
		if Outcome(reply) != "PAID" {
			Expect(t, refusal, reply)
			require.Zero(t, books.Calls.API(), "a loser reached Toss")
			Expect(t, "PENDING", o.Read())
			continue
		}
		require.Equal(t, 1, books.Calls.Confirm)
		require.Equal(t, o.Amount, books.Balance)
		paid = append(paid, o)
	}
	require.Len(t, paid, winners)
	return paid
}

// Outcome sums up a reply: an error as "409 OUT_OF_STOCK", an order or refund by its status, such
// as "PAID", and any other success as "OK".
func Outcome(reply *harness.Reply) string {
	if reply.Status != http.StatusOK {
		return fmt.Sprintf("%d %s", reply.Status, reply.Text("code"))
	}
	if _, status, found := strings.Cut(reply.Text("status"), "_STATUS_"); found {
		return status
	}
	return "OK"
}

// Tally counts the replies by outcome.
func Tally(replies []*harness.Reply) map[string]int {
	counts := map[string]int{}
	for _, reply := range replies {
		counts[Outcome(reply)]++
	}
	return counts
}

// Expect requires an outcome, and returns the reply.
func Expect(t *testing.T, outcome string, reply *harness.Reply) *harness.Reply {
	t.Helper()
	require.Equal(t, outcome, Outcome(reply), "%.2000s", reply.Body)
	return reply
}

// ExpectInvalid requires an INVALID_ARGUMENT whose message names the cause.
func ExpectInvalid(t *testing.T, cause string, reply *harness.Reply) {
	t.Helper()
	require.Contains(t, Expect(t, "400 INVALID_ARGUMENT", reply).Text("message"), cause)
}

// ExpectFields requires the values at some gjson paths. It compares them as text, since JSON has an int64 as a string.
func ExpectFields(t *testing.T, reply *harness.Reply, want JSON) {
	t.Helper()
	for path, value := range want {
		require.True(t, reply.Get(path).Exists(), "no %s in %s", path, reply)
		require.Equal(t, fmt.Sprint(value), reply.Text(path), "%s in %s", path, reply)
	}
}

// Texts returns the list at a gjson path.
func Texts(reply *harness.Reply, path string) (texts []string) {
	for _, value := range reply.Get(path).Array() {
		texts = append(texts, value.String())
	}
	return texts
}

// Fact returns an item of an error's ErrorInfo.metadata.
func Fact(reply *harness.Reply, name string) string { return reply.Text("details.0.metadata." + name) }
