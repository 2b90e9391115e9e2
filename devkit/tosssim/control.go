package tosssim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
)

// The bodies of the control API that are not one of the package's exported types.
type (
	faultID struct {
		ID int `json:"id"`
	}
	clockChange struct {
		Advance duration `json:"advance"`
	}
	clockReading struct {
		Now time.Time `json:"now"`
	}
	deliveries struct {
		Tried int `json:"tried"`
	}
)

// paymentActions are the steps that need nothing but a paymentKey, by their name in a URL.
func (s *Simulator) paymentActions() map[string]func(string) (Payment, error) {
	return map[string]func(string) (Payment, error){
		"approve":         s.Approve,
		"deposit":         s.Deposit,
		"reverse-deposit": s.ReverseDeposit,
		"complete-refund": s.CompleteRefund,
		"bounce-refund":   s.BounceRefund,
		"resend-webhooks": s.ResendWebhooks,
	}
}

func (s *Simulator) routeControl() {
	s.control("POST /sim/authenticate", withBody(s.Authenticate))
	s.control("POST /sim/charge", withBody(s.Charge))
	s.control("POST /sim/refund", withBody(s.Refund))
	s.control("GET /sim/payments/{paymentKey}", withPaymentKey(s.Payment))
	for name, action := range s.paymentActions() {
		s.control("POST /sim/payments/{paymentKey}/"+name, withPaymentKey(action))
	}
	s.routeBooks()
	s.routeFaults()

	s.control("GET /sim/settings", func(*http.Request) (any, error) { return s.Settings(), nil })
	s.control("PATCH /sim/settings", withBody(func(patch json.RawMessage) (Settings, error) {
		if err := decodeStrictly(patch, &Settings{}); err != nil {
			return Settings{}, err
		}
		err := s.Configure(func(settings *Settings) { _ = decodeStrictly(patch, settings) }) // It decoded just above.
		return s.Settings(), err
	}))
	s.control("GET /sim/clock", func(*http.Request) (any, error) { return clockReading{s.Now()}, nil })
	s.control("POST /sim/clock", withBody(func(change clockChange) (clockReading, error) {
		return clockReading{s.Advance(time.Duration(change.Advance))}, nil
	}))
	s.control("POST /sim/webhooks/deliver", func(r *http.Request) (any, error) {
		return deliveries{s.DeliverWebhooks(r.Context())}, nil
	})
}

func (s *Simulator) routeBooks() {
	s.control("GET /sim/totals", func(*http.Request) (any, error) { return s.Totals(), nil })
	s.control("GET /sim/orders/{orderId}", func(r *http.Request) (any, error) { return s.Books(r.PathValue("orderId")), nil })
	s.control("GET /sim/orders", func(r *http.Request) (any, error) {
		offset, offsetErr := wholeNumber("offset", cmp.Or(r.FormValue("offset"), "0"))
		limit, limitErr := wholeNumber("limit", cmp.Or(r.FormValue("limit"), "100"))
		if err := cmp.Or(offsetErr, limitErr); err != nil {
			return nil, err
		}
		return s.ListBooks(offset, limit), nil
	})
	s.control("GET /sim/requests", func(r *http.Request) (any, error) {
		return s.Requests(r.FormValue("orderId"), Operation(r.FormValue("operation"))), nil
	})
}

func (s *Simulator) routeFaults() {
	s.control("POST /sim/faults", withBody(func(fault Fault) (faultID, error) {
		id, err := s.Inject(fault)
		return faultID{id}, err
	}))
	s.control("DELETE /sim/faults", func(*http.Request) (any, error) {
		s.ClearFaults()
		return struct{}{}, nil
	})
	s.control("DELETE /sim/faults/{id}", withFaultID(s.Clear))
	s.control("POST /sim/faults/{id}/release", withFaultID(s.Release))
	s.control("GET /sim/faults/{id}/held", func(r *http.Request) (any, error) {
		id, idErr := wholeNumber("id", r.PathValue("id"))
		count, countErr := wholeNumber("count", cmp.Or(r.FormValue("count"), "1"))
		if err := cmp.Or(idErr, countErr); err != nil {
			return nil, err
		}
		return struct{}{}, s.AwaitHeld(r.Context(), id, count)
	})
}

// endpoint answers a request with a value to encode as JSON.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	answer, err := e(r)
	if err != nil {
		writeError(w, asError(err))
		return
	}
	writeBody(w, http.StatusOK, "application/json", encode(answer))
}

func asError(err error) *Error {
	if refused, ok := errors.AsType[*Error](err); ok {
		return refused
	}
	return invalid("%v", err)
}

// control serves an endpoint to programs and to the simulator's own pages. There is
// no login, so another site's page must not be able to call it through a browser.
func (s *Simulator) control(pattern string, serve endpoint) {
	s.mux.Handle(pattern, http.NewCrossOriginProtection().Handler(serve))
}

func withBody[In, Out any](step func(In) (Out, error)) endpoint {
	return func(r *http.Request) (any, error) {
		var input In
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = decodeStrictly(body, &input)
		}
		if err != nil {
			return nil, err
		}
		return step(input)
	}
}

func withPaymentKey(step func(string) (Payment, error)) endpoint {
	return func(r *http.Request) (any, error) { return step(r.PathValue("paymentKey")) }
}

func withFaultID(step func(int)) endpoint {
	return func(r *http.Request) (any, error) {
		id, err := wholeNumber("id", r.PathValue("id"))
		if err == nil {
			step(id)
		}
		return struct{}{}, err
	}
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		if refused, ok := errors.AsType[*Error](err); ok {
			return refused
		}
		return invalid("cannot read the body: %v", err)
	}
	return nil
}

func wholeNumber(name, text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return 0, invalid("%s must be a whole number", name)
	}
	return number, nil
}
