package console

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"google.golang.org/protobuf/types/known/durationpb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

const monthLayout = "2006-01"

func (s *server) products(r *http.Request) (templ.Component, error) {
	list, err := s.catalog.ListProducts(r.Context(), &orderv1.ListProductsRequest{PageSize: 2 * pageSize, PageToken: param(r.Context(), "page")})
	return productsPage(list), err
}

// calendar is one month of a stay's nights.
type calendar struct {
	month  time.Time
	today  string
	nights []*orderv1.Night
}

func (s *server) product(r *http.Request) (templ.Component, error) {
	ctx := r.Context()
	product, err := s.catalog.GetProduct(ctx, &orderv1.GetProductRequest{ProductId: r.PathValue("productId")})
	if err != nil || product.GetKind() != orderv1.ProductKind_PRODUCT_KIND_STAY {
		return productPage(product, nil), err
	}
	month, err := time.ParseInLocation(monthLayout, param(ctx, "month"), kst.Zone)
	if err != nil {
		now := s.now().In(kst.Zone)
		month = time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, kst.Zone)
	}
	nights, err := s.catalog.ListNights(ctx, &orderv1.ListNightsRequest{
		ProductId: product.GetProductId(), StartDate: kst.Date(month), EndDate: kst.Date(month.AddDate(0, 1, -1)),
	})
	return productPage(product, &calendar{month, kst.Date(s.now()), nights.GetNights()}), err
}

func (s *server) createProduct(r *http.Request) (flash, error) {
	id := typed(r, "productId")
	_, err := s.catalog.GetProduct(r.Context(), &orderv1.GetProductRequest{ProductId: id})
	if err = requireUnused(r.Context(), id, err); err != nil {
		return flash{}, err
	}
	return s.putProduct(r, id)
}

// requireUnused takes the error of looking a name up. A PUT would silently replace what has that name.
func requireUnused(ctx context.Context, name string, lookup error) error {
	switch {
	case lookup == nil:
		return problem.New(problem.AlreadyExists, t(ctx, "“%s”은(는) 이미 쓰고 있어요.", "“%s” is already in use."), name)
	case problem.CodeOf(lookup) == problem.NotFound:
		return nil
	}
	return lookup
}

func (s *server) saveProduct(r *http.Request) (flash, error) {
	return s.putProduct(r, r.PathValue("productId"))
}

func (s *server) putProduct(r *http.Request, id string) (flash, error) {
	form := reader{r: r}
	request := &orderv1.PutProductRequest{
		ProductId:     id,
		Name:          typed(r, "name"),
		Price:         form.optional("price"),
		Kind:          orderv1.ProductKind(orderv1.ProductKind_value[typed(r, "kind")]),
		Stock:         form.optional("stock"),
		Archived:      checked(r, "archived"),
		PurchaseLimit: form.count("purchaseLimit"),
		TaxFree:       checked(r, "taxFree"),
		EarnRateBps:   int32(form.scaled("earnPercent", 100)),
	}
	if typed(r, "cancelHours") != "" {
		request.BuyerCancelWindow = &durationpb.Duration{Seconds: form.scaled("cancelHours", time.Hour.Seconds())}
	}
	if form.err != nil {
		return flash{}, form.err
	}
	product, err := s.catalog.PutProduct(r.Context(), request)
	return done(r.Context(), "상품을 저장했어요.", "The product is saved.").leadingTo(link("products", product.GetProductId())), err
}

func (s *server) adjustStock(r *http.Request) (flash, error) {
	form := reader{r: r}
	request := &orderv1.AdjustStockRequest{ProductId: r.PathValue("productId"), Delta: form.number("delta"), Reason: typed(r, "reason")}
	if form.err != nil {
		return flash{}, form.err
	}
	_, err := s.catalog.AdjustStock(r.Context(), request)
	return done(r.Context(), "재고를 조정했어요.", "The stock is adjusted."), err
}

// blankIfZero fills a field in which empty means "no limit".
func blankIfZero[N int32 | int64 | float64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}
