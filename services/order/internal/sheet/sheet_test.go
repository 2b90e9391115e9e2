package sheet

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

const nameColumn = 3

// pages serves fixed pages, and fails once with faults[n] when asked for page n.
type pages struct {
	orderv1.ReportServiceClient
	rows   [][]*orderv1.ExportRow
	faults map[int]error
}

func (p *pages) ListExportRows(_ context.Context, request *orderv1.ListExportRowsRequest, _ ...grpc.CallOption) (*orderv1.ListExportRowsResponse, error) {
	n, _ := strconv.Atoi(request.GetPageToken())
	if err := p.faults[n]; err != nil {
		delete(p.faults, n)
		return nil, err
	}
	page := &orderv1.ListExportRowsResponse{Rows: p.rows[n], StartDate: "2027-03-01", EndDate: "2027-03-31"}
	if n+1 < len(p.rows) {
		page.NextPageToken = strconv.Itoa(n + 1)
	}
	return page, nil
}

func named(names ...string) []*orderv1.ExportRow {
	var page []*orderv1.ExportRow
	for _, name := range names {
		page = append(page, &orderv1.ExportRow{
			Time: timestamppb.New(time.Date(2027, 3, 1, 14, 59, 59, 900e6, time.UTC)), OrderName: name,
			Kind: orderv1.ExportRowKind_EXPORT_ROW_KIND_REFUND, Amount: -11000, ApprovalNumber: "00123456",
		})
	}
	return page
}

func serve(t *testing.T, reports *pages, format Format, query string) *httptest.ResponseRecorder {
	t.Helper()
	response := httptest.NewRecorder()
	require.NoError(t, Serve(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/"+query, nil), reports, format, "", ""))
	return response
}

func TestCSVOpensInExcelAndRunsNoFormula(t *testing.T) {
	reports := &pages{
		rows:   [][]*orderv1.ExportRow{named("유기농 \"사과\", 5kg", "=1+1", "+1"), named("-1", "@SUM(A1)", "\t =1", "1+1 행사")},
		faults: map[int]error{1: problem.Throttled(time.Millisecond)},
	}
	response := serve(t, reports, CSV, "")

	assert.Equal(t, `attachment; filename="hanbeon_2027-03-01_2027-03-31.csv"`, response.Header().Get("Content-Disposition"))
	text, marked := strings.CutPrefix(response.Body.String(), "\xEF\xBB\xBF")
	require.True(t, marked)
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	var names []string
	for _, line := range lines {
		names = append(names, line[nameColumn])
	}
	assert.Equal(t, []string{"주문명", "유기농 \"사과\", 5kg", "'=1+1", "'+1", "'-1", "'@SUM(A1)", "'\t =1", "1+1 행사"}, names)
	assert.Equal(t, []string{"2027-03-01 23:59:59", "환불"}, lines[1][:2])
	assert.Equal(t, "-11000", lines[1][7], "a negative amount stays a number")
	assert.Empty(t, lines[1][11], "an unknown fee is not a fee of 0")
}

func TestXLSXKeepsTypes(t *testing.T) {
	response := serve(t, &pages{rows: [][]*orderv1.ExportRow{named("=1+1", "<b>사과</b>")}}, XLSX, "?lang=en")

	file, err := excelize.OpenReader(response.Body)
	require.NoError(t, err)
	lines, err := file.GetRows("Transactions")
	require.NoError(t, err)
	require.Len(t, lines, 3)
	assert.Equal(t, []string{"2027-03-01 23:59:59", "Refund", "", "=1+1"}, lines[1][:4])
	assert.Equal(t, "-11,000", lines[1][7])
	assert.Equal(t, "00123456", lines[1][16])
	assert.Equal(t, "<b>사과</b>", lines[2][nameColumn])
	formula, err := file.GetCellFormula("Transactions", "D2")
	require.NoError(t, err)
	assert.Empty(t, formula)
}

func TestXLSXRefusesMoreRowsThanASheetHolds(t *testing.T) {
	var out bytes.Buffer
	three := allPages(t.Context(), nil, &orderv1.ListExportRowsResponse{Rows: named("a", "b", "c")})
	require.Equal(t, problem.InvalidArgument, problem.CodeOf(writeXLSX(&out, locale.Korean, three, 2)))
	require.Zero(t, out.Len())
	require.NoError(t, writeXLSX(&out, locale.Korean, three, 3))
}

func TestOnlyTwoWorkbooksAreOpenAtOnce(t *testing.T) {
	// Each export starts the next while it waits for its first row.
	var opened int
	var export func() error
	export = func() error {
		return writeXLSX(io.Discard, locale.Korean, func(yield func(*orderv1.ExportRow, error) bool) {
			if opened++; opened < 5 {
				yield(nil, export())
			}
		}, maxRows)
	}
	assert.Equal(t, problem.RateLimited, problem.CodeOf(export()))
	assert.Equal(t, 2, opened)
	assert.Empty(t, workbookSlots)
}

func TestAFailedExportNeverLooksComplete(t *testing.T) {
	for format, want := range map[Format]int{CSV: http.StatusOK, XLSX: http.StatusServiceUnavailable} {
		t.Run(string(format), func(t *testing.T) {
			reports := &pages{
				rows:   [][]*orderv1.ExportRow{named(make([]string, 2*pageSize)...), nil},
				faults: map[int]error{1: problem.New(problem.Unavailable, "the database is away")},
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if err := Serve(w, r, reports, format, "", ""); err != nil {
					w.WriteHeader(problem.CodeOf(err).HTTPStatus())
				}
			}))
			defer server.Close()

			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
			require.NoError(t, err)
			response, err := server.Client().Do(request)
			require.NoError(t, err)
			defer response.Body.Close()
			require.Equal(t, want, response.StatusCode)
			if _, err = io.ReadAll(response.Body); want == http.StatusOK {
				assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
			}
		})
	}
}
