package console

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

func TestAmountsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]int64{
		"10000": 10000, "10,000": 10000, "10,000원": 10000, " 10 000 원 ": 10000, "₩10,000": 10000, `\10,000`: 10000, "10,000 krw": 10000,
		"１０，０００": 10000, "￦10000": 10000, "1만원": 10000, "1만 5천원": 15000, "3천": 3000, "0": 0, "-500": -500, "+1,500": 1500,
	} {
		got, ok := parseAmount(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
}

func TestAnAmountIsNeverGuessed(t *testing.T) {
	for _, text := range []string{"", "원", "10,00", "1,0000", "10.000", "10000.5", "1e4", "0x10", "1만5", "만원", "$10", "10%", "99999999999999999999"} {
		_, ok := parseAmount(text)
		assert.False(t, ok, text)
	}
}

func TestAPercentageIsNeverWon(t *testing.T) {
	for text, want := range map[string]bool{"10": true, "10%": true, "１０ ％": true, "10원": false, "10.5": false, "-10": false} {
		form := reader{r: &http.Request{PostForm: url.Values{"off": {text}}}}
		got := form.percent("off")
		assert.Equal(t, want, form.err == nil && got == 10, text)
	}
}

func TestAnAmountCanBePastedFromAnyPage(t *testing.T) {
	for _, lang := range []locale.Lang{locale.Korean, locale.English} {
		ctx := locale.With(t.Context(), lang)
		for amount := int64(1); amount <= 10_000_000_000; amount = amount*3 + 1 {
			got, _ := parseAmount(locale.Won(ctx, amount))
			assert.Equal(t, amount, got)
		}
	}
}
