package locale_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

func TestNegotiate(t *testing.T) {
	for header, want := range map[string]locale.Lang{
		"": locale.Korean, "ko-KR,ko;q=0.9,en;q=0.8": locale.Korean, "ja,ko;q=0.8": locale.Korean, ";;": locale.Korean,
		"en-US,ko;q=0.5": locale.English, "fr-FR": locale.English,
	} {
		request := &http.Request{Header: http.Header{"Accept-Language": {header}}}
		assert.Equal(t, want, locale.Negotiate(request, "xx"), header)
		assert.Equal(t, want.Other(), locale.Negotiate(request, string(want.Other())), "a choice beats %q", header)
	}
}

func TestAmountsAndKoreanTime(t *testing.T) {
	korean, english := t.Context(), locale.With(t.Context(), locale.English)
	assert.Equal(t, "1,234,500원", locale.Won(korean, 1234500))
	assert.Equal(t, "−₩3,000", locale.Won(english, -3000))

	pastKoreanMidnight := timestamppb.New(time.Date(2027, time.February, 28, 15, 30, 0, 0, time.UTC))
	assert.Equal(t, "2027. 3. 1. 00:30", locale.Minute(korean, pastKoreanMidnight))
	assert.Equal(t, "Mar 1, 2027, 00:30 KST", locale.Deadline(english, pastKoreanMidnight))
	assert.Empty(t, locale.Date(korean, nil))
}
