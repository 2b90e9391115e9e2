package demoshop

import (
	"cmp"
	"net/http"
	"net/url"
)

// buy is the whole of a merchant's integration: create the order, then send the buyer to its checkoutUrl.
func (s *Shop) buy(w http.ResponseWriter, r *http.Request, v visitor) error {
	productID := r.PostFormValue("product")
	line := object{"productId": productID, "quantity": cmp.Or(r.PostFormValue("quantity."+productID), "1")}
	if checkIn := r.PostFormValue("checkIn." + productID); checkIn != "" {
		line["checkIn"], line["checkOut"] = checkIn, r.PostFormValue("checkOut."+productID)
	}
	var created order
	err := s.api.call(r.Context(), http.MethodPost, "/v1/orders", object{
		"lines":      []object{line},
		"customerId": v.customerID,
		"couponCode": r.PostFormValue("coupon"),
		"points":     cmp.Or(r.PostFormValue("points"), "0"),
		"returnUrl":  "http://" + r.Host + "/#orders",
	}, &created)
	if err != nil {
		return err
	}
	v.redirectToCheckout(w, r, created)
	return nil
}

// openOrder shows an earlier order on the hosted page, under a fresh token.
func (s *Shop) openOrder(w http.ResponseWriter, r *http.Request, v visitor) error {
	issued, err := s.actOnOwnOrder(r, v, ":issueToken", object{})
	if err != nil {
		return err
	}
	v.redirectToCheckout(w, r, issued)
	return nil
}

func (s *Shop) refund(w http.ResponseWriter, r *http.Request, v visitor) error {
	if _, err := s.actOnOwnOrder(r, v, ":cancel", object{"refundIfPaid": true, "reason": "단순 변심"}); err != nil {
		return err
	}
	return s.openOrder(w, r, v)
}

// actOnOwnOrder checks whose order it is first, because an API key may act on anyone's.
func (s *Shop) actOnOwnOrder(r *http.Request, v visitor, verb string, body object) (order, error) {
	path := "/v1/orders/" + url.PathEscape(r.PathValue("orderId"))
	var found order
	if err := s.api.call(r.Context(), http.MethodGet, path, nil, &found); err != nil {
		return order{}, err
	}
	if found.CustomerID != v.customerID {
		return order{}, &apiError{http.StatusNotFound, "NOT_FOUND", "this order is not yours"}
	}
	err := s.api.call(r.Context(), http.MethodPost, path+verb, body, &found)
	return found, err
}

func (v visitor) redirectToCheckout(w http.ResponseWriter, r *http.Request, o order) {
	http.Redirect(w, r, o.CheckoutURL+"?lang="+v.t("ko", "en"), http.StatusSeeOther)
}
