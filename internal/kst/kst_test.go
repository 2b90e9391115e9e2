package kst_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/internal/kst"
)

func TestParseDate(t *testing.T) {
	midnight := time.Date(2027, 2, 28, 15, 0, 0, 0, time.UTC)
	require.Equal(t, "2027-03-01", kst.Date(midnight))
	for _, spelling := range []string{"2027-03-01", " 2027-3-1 ", "2027. 3. 1.", "2027/03/01", "20270301", "2027년 3월 1일\n", "２０２７–３–１"} {
		date, err := kst.ParseDate(spelling)
		require.NoError(t, err, spelling)
		require.Equal(t, midnight, date.UTC(), spelling)
	}
	for _, wrong := range []string{"", "2027-02-30", "03/01/2027", "2027-03-01T00:00:00Z"} {
		_, err := kst.ParseDate(wrong)
		require.Error(t, err, wrong)
	}
}
