package simulation

import (
	"context"
	"fmt"
	"path"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

const (
	mug, book, course, room = "mug", "book", "course", "room"
	couponCode              = "SPRING"

	mugLimit, mugEarnBps = 3, 300
	openingPoints        = 3000
)

var customers = []string{"mina", "jun"}

// shop is what there is to sell. There is little of everything, so that shoppers compete.
type shop struct {
	stock      map[string]int64
	couponUses int64
	today      time.Time
}

func (s shop) night(n int) string { return kst.Date(s.today.AddDate(0, 0, 20+n)) }

func (w *world) stock() {
	w.shop = shop{today: w.now, couponUses: 1 + w.Int64N(2), stock: map[string]int64{mug: 3 + w.Int64N(6), book: 1 + w.Int64N(3), room: 1 + w.Int64N(2)}}
	catalog := orderv1.NewCatalogServiceClient(w.front())
	for _, product := range []*orderv1.PutProductRequest{
		{ProductId: mug, Price: new(int64(12_345)), Kind: orderv1.ProductKind_PRODUCT_KIND_GOODS, PurchaseLimit: mugLimit, EarnRateBps: mugEarnBps},
		{ProductId: book, Price: new(int64(9_900)), Kind: orderv1.ProductKind_PRODUCT_KIND_GOODS, TaxFree: true},
		{ProductId: course, Price: new(int64(2_000)), Kind: orderv1.ProductKind_PRODUCT_KIND_ACCESS, PurchaseLimit: 1},
		{ProductId: room, Price: new(int64(80_000)), Kind: orderv1.ProductKind_PRODUCT_KIND_STAY},
	} {
		product.Name = product.GetProductId()
		if stock, counted := w.shop.stock[product.GetProductId()]; counted {
			product.Stock = &stock
		}
		must(catalog.PutProduct(w.ctx, product))
	}
	must(catalog.PutCoupon(w.ctx, &orderv1.PutCouponRequest{Code: couponCode, AmountOff: 1000, MaxUses: w.shop.couponUses, MaxUsesPerCustomer: 1}))
	for _, customer := range customers {
		must(orderv1.NewCustomerServiceClient(w.front()).AdjustPoints(w.ctx, &orderv1.AdjustPointsRequest{CustomerId: customer, Delta: openingPoints}))
	}
}

// basket returns a random order.
func (w *world) basket() *orderv1.CreateOrderRequest {
	r := &orderv1.CreateOrderRequest{CustomerId: pick(&w.scheduler, "", customers[0], customers[0], customers[0], customers[1])}
	add := func(p float64, line *orderv1.LineInput) {
		if w.chance(p) {
			r.Lines = append(r.Lines, line)
		}
	}
	if r.GetCustomerId() != "" {
		add(0.45, &orderv1.LineInput{ProductId: mug, Quantity: new(1 + w.Int32N(mugLimit))})
		add(0.2, &orderv1.LineInput{ProductId: course})
		if w.chance(0.3) {
			r.CouponCode = couponCode
		}
		if w.chance(0.35) {
			r.Points = pick[int64](&w.scheduler, 700, 2000)
		}
	}
	arrival := w.IntN(3)
	add(0.3, &orderv1.LineInput{ProductId: book})
	add(0.35, &orderv1.LineInput{ProductId: room, CheckIn: w.shop.night(arrival), CheckOut: w.shop.night(arrival + 1 + w.IntN(2))})
	if len(r.GetLines()) == 0 || w.chance(0.2) {
		add(1, &orderv1.LineInput{Name: "card", UnitPrice: new(pick[int64](&w.scheduler, 1000, 3333)), Quantity: new(int32(2))})
	}
	if w.chance(0.2) {
		r.ShippingFee = 3000
	}
	if w.chance(0.25) {
		r.Reference = "booking"
	}
	if w.chance(0.2) {
		r.DepositDeadline = timestamppb.New(w.now.Add(w.between(time.Minute, time.Hour)))
	}
	return r
}

// front is the order service as its callers see it: a replica that may crash before it has answered.
type front struct {
	grpc.ClientConnInterface // There are no streams.
	*world
	idempotencyKey string
}

func (w *world) front() front { return front{world: w} }

// keyed returns a front whose requests all carry one new Idempotency-Key.
func (w *world) keyed() front {
	w.requests++
	return front{world: w, idempotencyKey: fmt.Sprint("request-", w.requests)}
}

func (f front) orders() orderv1.OrderServiceClient { return orderv1.NewOrderServiceClient(f) }

func (f front) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+apiKey, "idempotency-key", f.idempotencyKey)
	server := f.replica(orderService)
	loud := f.storming && !f.quiet
	if loud {
		f.notef("%s: %s %s", server.name, path.Base(method), brief(request))
	}
	err := server.conn.Invoke(ctx, method, request, reply)
	if server.dead {
		err = errUnavailable
	}
	if loud && err != nil {
		f.notef("%s answers %v", server.name, err)
	} else if loud {
		f.notef("%s answers %s", server.name, brief(reply))
	}
	return err
}

// brief returns what tells a message from others in the trace.
func brief(message any) string {
	switch m := message.(type) {
	case *orderv1.Order:
		return fmt.Sprint(m.GetOrderId(), " ", m.GetStatus(), " v", m.GetVersion(), " ", m.GetAmount(), " won")
	case *orderv1.Refund:
		return fmt.Sprint(m.GetRefundId(), " ", m.GetStatus(), " ", m.GetAmount(), " won, manual ", m.GetManual())
	case *orderv1.ConfirmOrderRequest:
		return m.GetOrderId() + " " + m.GetPaymentKey()
	case interface{ GetOrderId() string }:
		return m.GetOrderId()
	}
	return ""
}

// must is for calls that no fault can strike.
func must[T any](reply T, err error) T {
	if err != nil {
		panic(err)
	}
	return reply
}
