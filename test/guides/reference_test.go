package guides_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/test/harness"
	"github.com/hanbeon-pay/hanbeon/test/scenario"
)

func TestTheReferenceHasEveryCallAndItsCallers(t *testing.T) {
	t.Parallel()
	page := read(t, harness.Root(t), "docs", "api.md")
	for _, method := range scenario.PublicMethods() {
		rule, _ := proto.GetExtension(method.Options(), orderv1.E_Access).(*orderv1.Access)
		who := strings.ToLower(strings.TrimPrefix(rule.GetRole().String(), "ROLE_"))
		if rule.GetBuyer() {
			who += ", buyer"
		}
		if rule.GetOrderToken() {
			who += ", token"
		}
		if rule.GetAnonymous() {
			who = "anyone"
		}
		call := string(method.Name())
		if verb, path := scenario.Route(method); verb != "" {
			call = verb + " " + path
		}
		row := fmt.Sprintf("| `%s` | %s |", call, who)
		assert.Equal(t, 1, strings.Count(page, row), "docs/api.md needs the row %s", row)
	}
}

func TestTheReferenceHasEveryFieldOfOrderAndRefund(t *testing.T) {
	t.Parallel()
	page := read(t, harness.Root(t), "docs", "api.md")
	for _, message := range []proto.Message{
		&orderv1.CreateOrderRequest{}, &orderv1.Order{}, &orderv1.Line{}, &orderv1.Payment{}, &orderv1.Checkout{}, &orderv1.CreateRefundRequest{}, &orderv1.Refund{},
	} {
		fields := message.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			assert.True(t, regexp.MustCompile(`\b`+fields.Get(i).JSONName()+`\b`).MatchString(page), "docs/api.md lacks %s", fields.Get(i).FullName())
		}
	}
}

func TestTheErrorsPageHasEveryCodeWithItsStatus(t *testing.T) {
	t.Parallel()
	var want, listed []string
	for _, declared := range regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(read(t, harness.Root(t), "internal", "problem", "codes.go"), -1) {
		want = append(want, fmt.Sprint(declared[1], " ", problem.Code(declared[1]).HTTPStatus()))
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([A-Z_]+)` \\| (\\d{3}) \\|").FindAllStringSubmatch(read(t, harness.Root(t), "docs", "errors.md"), -1) {
		listed = append(listed, row[1]+" "+row[2])
	}
	require.NotEmpty(t, want)
	require.ElementsMatch(t, want, listed)
}
