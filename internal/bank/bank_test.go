package bank_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hanbeon-pay/hanbeon/internal/bank"
)

func TestCode(t *testing.T) {
	for want, spellings := range map[string][]string{
		"88": {"88", "088", "신한", "신한 은행", "shinhan", "Shinhan Bank", "８８"},
		"06": {"004", "국민", "KB국민은행", "kookmin"},
		"89": {"케이뱅크", "K-Bank", "KBANK"},
		"90": {"카카오", "kakaobank"},
		"S2": {"s2"},
	} {
		for _, spelling := range spellings {
			code, ok := bank.Code(spelling)
			assert.True(t, ok, spelling)
			assert.Equal(t, want, code, spelling)
		}
	}
	for _, unknown := range []string{"", "은행", "99", "Bank of Nowhere"} {
		_, ok := bank.Code(unknown)
		assert.False(t, ok, unknown)
	}
}

func TestAccountNumber(t *testing.T) {
	digits, ok := bank.AccountNumber(" 110-123 456–789\u200b")
	assert.True(t, ok)
	assert.Equal(t, "110123456789", digits)
	assert.Equal(t, "********6789", bank.Mask(digits))

	_, ok = bank.AccountNumber("110-12A-456789")
	assert.False(t, ok)
}
