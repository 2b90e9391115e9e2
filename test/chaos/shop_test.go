package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

const (
	price, roomPrice, couponOff, pointsSpent = 12_000, 90_000, 1000, 500
	quantity                                 = 2

	ampleProducts, ampleStock = 20, 10_000_000
	// A new scarce product goes on sale for each so many buyers. One buyer in ten wants it, and a fifth of them can have it.
	buyersPerSale, scarceStock = 250, 5*quantity + 1
)

// product is goods at the one price.
type product struct {
	id    string
	stock int64
}

// castBuyers deals the stories from shuffled decks, so that even a short run has every one.
func castBuyers(r *run, count int, seed uint64) []*buyer {
	var deck []*story
	for _, s := range stories {
		for range s.share {
			deck = append(deck, s)
		}
	}
	buyers := make([]*buyer, count)
	for n := range buyers {
		random := rand.New(rand.NewPCG(seed, uint64(n)+1))
		if n%len(deck) == 0 {
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		b := &buyer{run: r, number: n, random: random, story: deck[n%len(deck)], member: random.IntN(30) == 0}
		b.product = product{fmt.Sprint("ample-", random.IntN(ampleProducts)), ampleStock}
		if random.IntN(10) == 0 {
			b.product = product{fmt.Sprint("scarce-", n/buyersPerSale), scarceStock}
		}
		buyers[n] = b
	}
	return buyers
}

func (r *run) stockShop(t *testing.T) {
	t.Helper()
	stocked := map[product]bool{}
	for _, b := range r.buyers {
		if !stocked[b.product] {
			stocked[b.product] = true
			r.REST.OK(t, http.MethodPut, "/v1/products/"+b.product.id, JSON{"name": "사발", "price": price, "stock": b.product.stock, "earnRateBps": 100})
		}
	}
	r.REST.OK(t, http.MethodPut, "/v1/products/room", JSON{"name": "한옥", "price": roomPrice, "kind": "PRODUCT_KIND_STAY", "stock": len(r.buyers)})
	r.REST.OK(t, http.MethodPut, "/v1/coupons/WELCOME", JSON{"amountOff": couponOff})
	r.REST.OK(t, http.MethodPost, "/v1/customers/member/points:adjust", JSON{"delta": pointsSpent * len(r.buyers), "reason": "gift"})
}

// basket is the order to create. A member's also takes a night, a coupon and points.
func (b *buyer) basket() JSON {
	lines := []JSON{{"productId": b.product.id, "quantity": quantity}}
	if !b.member {
		return JSON{"lines": lines}
	}
	arrival := time.Now().Add(30 * kst.Day)
	lines = append(lines, JSON{"productId": "room", "checkIn": kst.Date(arrival), "checkOut": kst.Date(arrival.Add(kst.Day))})
	return JSON{"lines": lines, "customerId": "member", "couponCode": "WELCOME", "points": pointsSpent}
}

// amount is what the basket should cost.
func (b *buyer) amount() int64 {
	if b.member {
		return quantity*price + roomPrice - couponOff - pointsSpent
	}
	return quantity * price
}
