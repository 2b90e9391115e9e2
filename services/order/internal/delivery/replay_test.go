package delivery

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

func nothingElse(database.Querier) error { return nil }

func TestAnAttemptThatEndsAfterAReplayDoesNotCancelIt(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		inFlight := make(chan string, 1)
		o.endpoint(t, func(http.ResponseWriter, *http.Request) {
			assert.NoError(t, o.Replay(t.Context(), <-inFlight, nothingElse))
		})
		o.publish(t, "order.paid", 1)
		inFlight <- o.list(t, "", anyStatus)[0].GetDeliveryId()
		_, delivery := o.try(t, 1)
		require.Equal(t, statusPending, delivery.GetStatus())
	})
}

func TestADeliveryOfADeletedEndpointIsNotReplayed(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		endpoint := o.endpoint(t, accept)
		o.publish(t, "order.paid", 1)
		_, delivery := o.try(t, 1)
		require.NoError(t, o.DeleteEndpoint(t.Context(), endpoint.GetEndpointId()))
		require.Equal(t, problem.NotFound, problem.CodeOf(o.Replay(t.Context(), delivery.GetDeliveryId(), nothingElse)))
	})
}
