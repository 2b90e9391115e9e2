package tosssim

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unique"
)

const maxBodyBytes = 1 << 20

func (s *Simulator) routeAPI() {
	s.handleAPI("POST /v1/payments/confirm", OpConfirm, func(c *call, r *http.Request) {
		var request confirmRequest
		err := decodeAPIBody(r, c.body, &request)
		c.paymentKey = request.PaymentKey
		if validOrderID(request.OrderID) {
			c.orderID = request.OrderID
		}
		c.perform = s.paymentReply(c, err, func() (*Payment, *Error) { return s.confirm(c, request) })
	})
	s.handleAPI("POST /v1/payments/{paymentKey}/cancel", OpCancel, func(c *call, r *http.Request) {
		var request cancelRequest
		err := decodeAPIBody(r, c.body, &request)
		c.paymentKey = r.PathValue("paymentKey")
		c.perform = s.paymentReply(c, err, func() (*Payment, *Error) { return s.cancelByAPI(c, request) })
	})
	s.handleAPI("GET /v1/payments/{paymentKey}", OpLookup, func(c *call, r *http.Request) {
		c.paymentKey = r.PathValue("paymentKey")
		c.perform = s.paymentReply(c, nil, func() (*Payment, *Error) { return s.lookUp(c.record) })
	})
	s.handleAPI("GET /v1/payments/orders/{orderId}", OpLookup, func(c *call, r *http.Request) {
		if id := r.PathValue("orderId"); validOrderID(id) {
			c.orderID = id
		}
		c.perform = s.paymentReply(c, nil, func() (*Payment, *Error) { return s.lookUpOrder(c) })
	})
	s.handleAPI("GET /v1/transactions", OpList, listReply(s.listTransactions))
	s.handleAPI("GET /v1/settlements", OpList, listReply(s.listSettlements))
	s.mux.HandleFunc("/v1/", func(w http.ResponseWriter, _ *http.Request) { writeError(w, refusal("NOT_FOUND")) })
}

// handleAPI serves one of Toss's endpoints. prepare reads the request into the call, outside the lock.
func (s *Simulator) handleAPI(pattern string, operation Operation, prepare func(*call, *http.Request)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		c := &call{
			operation: operation,
			origin:    unique.Make(originOf(r)).Value(),
			testCode:  r.Header.Get("Tosspayments-Test-Code"),
			logged:    &Request{Operation: operation, Path: r.URL.RequestURI()},
		}
		c.secretKey, c.authError = readSecretKey(r.Header.Get("Authorization"))
		if r.Method == http.MethodPost {
			var err error
			if c.body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes)); err != nil {
				writeError(w, refusal("INVALID_REQUEST"))
				return
			}
			c.logged.IdempotencyKey = r.Header.Get("Idempotency-Key")
		}
		prepare(c, r)

		if !s.serve(r.Context(), c) {
			hangUp(w)
			return
		}
		c.write(w)
	})
}

func (s *Simulator) paymentReply(c *call, malformed *Error, step func() (*Payment, *Error)) func() reply {
	return func() reply {
		if malformed != nil {
			return reply{Error: malformed}
		}
		payment, err := step()
		if err != nil {
			return reply{Error: err}
		}
		withSecret := c.operation == OpConfirm || c.operation == OpLookup && s.settings.SecretInLookups
		return reply{Snapshot: snapshot{Payment: payment, At: s.now, WithSecret: withSecret, Origin: c.origin}}
	}
}

func listReply(list func(url.Values) (any, *Error)) func(*call, *http.Request) {
	return func(c *call, r *http.Request) {
		query := r.URL.Query()
		c.perform = func() reply {
			rows, err := list(query)
			c.rows = rows
			return reply{Error: err}
		}
	}
}

func decodeAPIBody(r *http.Request, body []byte, into any) *Error {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") || json.Unmarshal(body, into) != nil {
		return refusal("INVALID_REQUEST")
	}
	return nil
}

func readSecretKey(authorization string) (string, *Error) {
	encoded, isBasic := strings.CutPrefix(authorization, "Basic ")
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if !isBasic || err != nil {
		return "", refusal("UNAUTHORIZED_KEY")
	}
	switch key, _, hasColon := strings.Cut(string(decoded), ":"); {
	case !hasColon:
		return "", refusal("INCORRECT_BASIC_AUTH_FORMAT")
	case key != APISecretKey && key != WidgetSecretKey:
		return "", refusal("UNAUTHORIZED_KEY")
	default:
		return key, nil
	}
}

func originOf(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
