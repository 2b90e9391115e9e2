package pricing

import (
	"cmp"
	"math/bits"
	"slices"
)

// share splits total in proportion to weights, by largest remainder, earlier weights winning ties.
// total must not exceed the sum of the weights; then no share exceeds its weight.
func share(total int64, weights []int64) []int64 {
	shares := make([]int64, len(weights))
	if total == 0 {
		return shares
	}
	whole, left := sum(weights), total
	remainders, order := make([]int64, len(weights)), make([]int, len(weights))
	for i, weight := range weights {
		shares[i], remainders[i] = mulDiv(total, weight, whole)
		left -= shares[i]
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remainders[b], remainders[a]) })
	for _, i := range order[:left] {
		shares[i]++
	}
	return shares
}

// mulDiv returns a*b/c and its remainder, for b <= c. The product of two amounts needs 128 bits.
func mulDiv(a, b, c int64) (quotient, remainder int64) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	q, r := bits.Div64(hi, lo, uint64(c))
	return int64(q), int64(r)
}

func sum(values []int64) (total int64) {
	for _, v := range values {
		total += v
	}
	return total
}
