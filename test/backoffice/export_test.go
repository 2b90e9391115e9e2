package backoffice

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

func TestExportAgreesWithToss(t *testing.T) {
	t.Parallel()
	const formula = `=HYPERLINK("x") 사과`
	harness.EachLayout(t, harness.Options{Replicas: 1}, func(t *testing.T, d *harness.Deployment) {
		require.NoError(t, d.Toss.Configure(t.Context(), func(s *tosssim.Settings) { s.SettleAtOnce = true }))
		began := kst.Date(time.Now())
		id := d.Pay(t, harness.JSON{"lines": []harness.JSON{
			{"name": formula, "unitPrice": 11000, "quantity": 2}, {"name": "책", "unitPrice": 8000, "quantity": 1, "taxFree": true},
		}}).OrderID
		refund(t, d.REST, id, 11000)
		d.REST.OK(t, "POST", "/v1/orders", harness.OneLine(999)) // never paid
		d.Reconcile(t, began)
		d.Reconcile(t, "") // in case midnight has passed

		query := "?startDate=" + began
		var net, fees int64
		for _, row := range d.REST.OK(t, "GET", "/v1/export"+query, nil).Get("rows").Array() {
			require.NotEmpty(t, row.Get("settlement.payoutDate").String(), row)
			assert.Equal(t, row.Get("amount").Int(), row.Get("settlement.payoutAmount").Int()+row.Get("settlement.fee").Int())
			net, fees = net+row.Get("amount").Int(), fees+row.Get("settlement.fee").Int()
		}
		books, err := d.Toss.Books(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, books.Balance, net)
		assert.Positive(t, fees)

		text, marked := strings.CutPrefix(string(d.REST.OK(t, "GET", "/v1/export.csv"+query, nil).Body), "\uFEFF")
		require.True(t, marked)
		fromCSV, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		workbook, err := excelize.OpenReader(bytes.NewReader(d.REST.OK(t, "GET", "/v1/export.xlsx"+query, nil).Body))
		require.NoError(t, err)
		fromXLSX, err := workbook.GetRows("거래 내역", excelize.Options{RawCellValue: true})
		require.NoError(t, err)

		for name, lines := range map[string][][]string{"'" + formula: fromCSV, formula: fromXLSX} {
			require.Len(t, lines, 3)
			assert.Equal(t, []string{"금액", "공급가액", "부가세", "면세 금액", "수수료"}, lines[0][7:12])
			assert.Equal(t, []string{"결제", id, name + " 외 1건", "", "", "카드", "30000", "20000", "2000", "8000"}, lines[1][1:11])
			assert.Equal(t, []string{"환불", id, name + " 외 1건", "", "", "카드", "-11000", "-10000", "-1000", "0"}, lines[2][1:11])
			assert.NotEmpty(t, lines[2][14], "the payout date")
		}

		refused := d.REST.Call(t, "GET", "/v1/export.csv?startDate=someday", nil)
		assert.Equal(t, "INVALID_ARGUMENT", refused.Text("code"))
		assert.Empty(t, refused.Header.Get("Content-Disposition"))
	})
}
