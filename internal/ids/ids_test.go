package ids_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/ids"
)

func TestIDsSortByTimeAndFitToss(t *testing.T) {
	now := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	id := ids.New(ids.OrderPrefix, now, rand.Reader)

	require.Regexp(t, `^ord_[0-9a-v]{32}$`, id)
	require.NotEqual(t, id, ids.New(ids.OrderPrefix, now, rand.Reader))
	require.LessOrEqual(t, ids.Floor(ids.OrderPrefix, now), id)
	require.Less(t, id, ids.Floor(ids.OrderPrefix, now.Add(time.Millisecond)))
	require.True(t, ids.IsOrder(id))
	require.False(t, ids.IsOrder("ord_sample_card_0001"))
}
