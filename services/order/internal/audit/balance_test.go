package audit

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnbalancedNamesEveryWrongAccountAndNoOther(t *testing.T) {
	t.Parallel()
	const accounts = 30_000
	for name, c := range map[string]struct{ wrongEvery, leastReads int }{
		"sound books":             {0, 1},
		"one wrong":               {accounts, 2},
		"more than fit in a pass": {3, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, got, reads := map[string]balance{}, map[string]balance{}, 0
			err := unbalanced(func(post func(account, balance)) error {
				reads++
				for i := range accounts {
					a, b := account{unitsSold, [3]string{strconv.Itoa(i)}}, balance{stored: 5, accounted: 5}
					if c.wrongEvery > 0 && i%c.wrongEvery == 0 {
						b.stored += int64(i%2*2 - 1) // Errors that would cancel out in a plain sum.
						want[a.key[0]] = b
					}
					post(a, balance{stored: b.stored})
					post(a, balance{accounted: 2})
					post(a, balance{accounted: 3})
				}
				return nil
			}, func(a account, b balance) error {
				require.Zero(t, got[a.key[0]], "it is named twice")
				got[a.key[0]] = b
				return nil
			})
			require.NoError(t, err)
			require.Equal(t, want, got)
			require.InDelta(t, c.leastReads, reads, float64(c.leastReads/3))
		})
	}
}

func TestKeyFilterKeepsItsKeysAndFewOthers(t *testing.T) {
	t.Parallel()
	const orders = 20_000
	filter, mistaken := newKeyFilter(orders), 0
	for i := range 2 * orders {
		filter.add("listed" + strconv.Itoa(i))
	}
	for i := range 2 * orders {
		require.True(t, filter.has("listed"+strconv.Itoa(i)))
		if filter.has("absent" + strconv.Itoa(i)) {
			mistaken++
		}
	}
	require.Less(t, mistaken, 10)
}
