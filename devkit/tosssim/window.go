package tosssim

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// windowRequest is what the browser SDK sends to open a payment window.
type windowRequest struct {
	Checkout
	// LocalDueDate is the SDK's dueDate: Korean time with no offset.
	LocalDueDate string `json:"localDueDate"`
}

type openedWindow struct {
	Path string `json:"path"`
}

// windowChoice is the button that the buyer pressed.
type windowChoice struct {
	Action string `json:"action"` // pay, decline, fail, cancel, or the name of a windowFault
	Method Method `json:"method"`
	// Code and AfterCharge go with the action "error".
	Code        string `json:"code"`
	AfterCharge bool   `json:"afterCharge"`
}

type windowOutcome struct {
	Redirect string `json:"redirect"`
}

func (s *Simulator) openWindow(request windowRequest) (openedWindow, error) {
	if err := request.Window.validate(); err != nil {
		return openedWindow{}, err
	}
	if request.ClientKey == "" {
		return openedWindow{}, refusal("INVALID_CLIENT_KEY")
	}
	if request.LocalDueDate != "" {
		var ok bool
		if request.DueDate, ok = parseKorean(request.LocalDueDate, localTimeLayout); !ok {
			return openedWindow{}, refusal("INVALID_ISO_DATE_FORMAT")
		}
	}

	s.lock()
	defer s.unlock()
	payment, err := s.newPayment(request.Checkout)
	if err != nil {
		return openedWindow{}, err
	}
	if s.orderIDUsed(payment.OrderID) {
		return openedWindow{}, refusal("DUPLICATED_ORDER_ID")
	}
	s.store(payment)
	return openedWindow{Path: "/window/" + payment.PaymentKey}, nil
}

func (w *Window) validate() *Error {
	if w == nil || !isWebURL(w.SuccessURL) || !isWebURL(w.FailURL) {
		return invalid("successUrl and failUrl must be absolute http or https URLs")
	}
	if len(w.Metadata) > 5 {
		return invalid("metadata takes at most 5 pairs")
	}
	for key, value := range w.Metadata {
		if utf8.RuneCountInString(key) > 40 || strings.ContainsAny(key, "[]") || utf8.RuneCountInString(value) > 2000 {
			return invalid("a metadata key takes 40 characters without brackets, and a value 2000")
		}
	}
	return nil
}

// closeWindow acts on the buyer's choice and says where the browser goes next.
func (s *Simulator) closeWindow(paymentKey string, choice windowChoice) (windowOutcome, error) {
	var outcome windowOutcome
	_, err := s.update(paymentKey, func(payment *Payment) (*Payment, *Error) {
		var err *Error
		outcome.Redirect, err = s.choose(payment, choice)
		return payment, err
	})
	return outcome, err
}

func (s *Simulator) choose(payment *Payment, choice windowChoice) (redirect string, err *Error) {
	switch {
	case payment.Window == nil:
		return "", refusal("NOT_FOUND_PAYMENT_SESSION")
	case choice.Action == "cancel":
		return payment.failURL("PAY_PROCESS_CANCELED", url.Values{}), nil // Toss gives no orderId here.
	case payment.Status != StatusReady:
		return "", refusal("NOT_FOUND_PAYMENT_SESSION")
	case choice.Action == "fail":
		return payment.failURL("REJECT_CARD_COMPANY", url.Values{"orderId": {payment.OrderID}}), nil
	case koreanMethods[choice.Method] == "":
		return "", refusal("NOT_SUPPORTED_METHOD")
	}

	payment.Method, payment.Options = choice.Method, new(*payment.Options)
	switch choice.Action {
	case "pay":
	case "decline":
		payment.Decline = "REJECT_ACCOUNT_PAYMENT"
		if payment.Method == MethodCard || payment.Method == MethodEasyPay {
			payment.Decline = "REJECT_CARD_PAYMENT"
		}
	default:
		if err := s.armWindowFault(payment.OrderID, choice); err != nil {
			return "", err
		}
	}

	query := url.Values{"paymentKey": {payment.PaymentKey}, "orderId": {payment.OrderID}, "amount": {strconv.FormatInt(payment.Amount, 10)}}
	if payment.ClientKey == WidgetClientKey {
		query.Set("paymentType", "NORMAL")
		if payment.Method == MethodVirtualAccount {
			payment.RefundAccount = &sampleRefundAccount // Only the widget collects one.
		}
	}
	s.authenticate(payment)
	return withQuery(payment.Window.SuccessURL, query), nil
}

func (p *Payment) failURL(code string, query url.Values) string {
	query.Set("code", code)
	query.Set("message", refusal(code).Message)
	return withQuery(p.Window.FailURL, query)
}

// withQuery adds to the query that an address already has.
func withQuery(address string, query url.Values) string {
	address, fragment, hasFragment := strings.Cut(address, "#")
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	address += separator + query.Encode()
	if hasFragment {
		address += "#" + fragment
	}
	return address
}

// windowFault is a button that pays with a fault waiting for the order's confirm.
type windowFault struct {
	name  string
	label phrase
	fault Fault
}

const (
	slowReply          = 15 * time.Second // longer than a checkout waits before it says "processing"
	windowTroubleLasts = 20 * time.Second
)

var windowFaults = []windowFault{
	{"lost-reply", phrase{"승인 후 응답 유실", "Charge, lose the reply"}, Fault{AfterCharge: true, Reply: ReplyLost}},
	{"lost-request", phrase{"요청 유실", "Lose the request"}, Fault{Reply: ReplyLost}},
	{"slow-after", phrase{"승인 후 15초 지연", "Charge, reply 15 s late"}, Fault{AfterCharge: true, Delay: slowReply}},
	{"slow-before", phrase{"15초 지연 후 승인", "Charge 15 s late"}, Fault{Delay: slowReply}},
	{"bad-gateway", phrase{"승인 후 HTML 502", "Charge, answer HTML 502"}, Fault{AfterCharge: true, Reply: ReplyBadGateway}},
	{"cut-off", phrase{"승인 후 잘린 JSON", "Charge, cut the JSON off"}, Fault{AfterCharge: true, Reply: ReplyCutOff}},
	{"throttled-retry-after", phrase{"429, Retry-After 5초", "429, Retry-After 5 s"}, Fault{Reply: ReplyThrottled, RetryAfter: 5}},
	{"throttled", phrase{"429, Retry-After 없음", "429, no Retry-After"}, Fault{Reply: ReplyThrottled}},
	{"outage", phrase{"20초 동안 장애", "Outage for 20 s"}, Outage()},
	{"rate-limit", phrase{"20초 동안 5초에 1건", "1 call in 5 s, for 20 s"}, Fault{}},
}

func (s *Simulator) armWindowFault(orderID string, choice windowChoice) *Error {
	var fault Fault
	if choice.Action == "error" {
		fault = Fault{Code: cmp.Or(strings.ToUpper(strings.TrimSpace(choice.Code)), "PROVIDER_ERROR"), AfterCharge: choice.AfterCharge}
	} else if i := slices.IndexFunc(windowFaults, func(f windowFault) bool { return f.name == choice.Action }); i >= 0 {
		fault = windowFaults[i].fault
	} else {
		return invalid("the window has no action %q", choice.Action)
	}

	fault.OrderID = orderID
	switch choice.Action {
	case "outage":
		id := s.faults.add(fault)
		s.timers.add(s.now.Add(windowTroubleLasts), func() { s.clear(id) })
	case "rate-limit":
		s.limitRateBriefly()
	default:
		fault.Operation, fault.Times = OpConfirm, 1
		s.faults.add(fault)
	}
	return nil
}

// limitRateBriefly swaps in a slow and empty bucket, and later the one that the settings ask for.
func (s *Simulator) limitRateBriefly() {
	s.limiter = Settings{RateLimit: 0.2}.newLimiter()
	s.limiter.AllowN(s.now, 1)
	s.timers.add(s.now.Add(windowTroubleLasts), func() { s.limiter = s.settings.newLimiter() })
}
