// Package sheet streams the accountant's export as a CSV or xlsx file. It is a client of
// ReportService, so REST and the console share it and its callers are checked like any other.
package sheet

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"time"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/pause"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats of the export.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

const (
	pageSize = 1000

	// A download may take any time as long as it keeps moving.
	stallTimeout = time.Minute
)

// rows yields the lines of a file. An error is the last thing that it yields.
type rows = iter.Seq2[*orderv1.ExportRow, error]

// Serve answers r with every row between two dates, fetched a page at a time with the credential in
// r's context. Headings are Korean unless the query has lang=en. If it returns an error, nothing
// has been written.
func Serve(w http.ResponseWriter, r *http.Request, reports orderv1.ReportServiceClient, format Format, startDate, endDate string) error {
	ctx := r.Context()
	first, err := reports.ListExportRows(ctx, &orderv1.ListExportRowsRequest{StartDate: startDate, EndDate: endDate, PageSize: pageSize})
	if err != nil {
		return err
	}
	lang := locale.Korean
	if r.URL.Query().Get("lang") == "en" {
		lang = locale.English
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // Each write sets its own.
	file := &download{response: w, name: fmt.Sprintf("hanbeon_%s_%s.%s", first.GetStartDate(), first.GetEndDate(), format)}
	if format == XLSX {
		file.contentType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
		err = writeXLSX(file, lang, allPages(ctx, reports, first), maxRows)
	} else {
		file.contentType = "text/csv; charset=utf-8"
		err = writeCSV(file, lang, allPages(ctx, reports, first))
	}
	if err != nil && file.begun {
		// Break the connection, or half a file would pass for the whole.
		slog.WarnContext(ctx, "export cut short", "error", err)
		panic(http.ErrAbortHandler)
	}
	return err
}

func allPages(ctx context.Context, reports orderv1.ReportServiceClient, page *orderv1.ListExportRowsResponse) rows {
	return func(yield func(*orderv1.ExportRow, error) bool) {
		for {
			for _, row := range page.GetRows() {
				if !yield(row, nil) {
					return
				}
			}
			if page.GetNextPageToken() == "" {
				return
			}
			var err error
			if page, err = nextPage(ctx, reports, page); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// nextPage waits its turn when the shop is busy: checkouts matter more than an export.
func nextPage(ctx context.Context, reports orderv1.ReportServiceClient, page *orderv1.ListExportRowsResponse) (*orderv1.ListExportRowsResponse, error) {
	for {
		next, err := reports.ListExportRows(ctx, &orderv1.ListExportRowsRequest{
			StartDate: page.GetStartDate(), EndDate: page.GetEndDate(), PageSize: pageSize, PageToken: page.GetNextPageToken(),
		})
		if problem.CodeOf(err) != problem.RateLimited {
			return next, err
		}
		if err := pause.For(ctx, problem.From(err).RetryAfter); err != nil {
			return nil, err
		}
	}
}

// download sets its headers with the first byte, so that an earlier failure can still be answered
// as an error.
type download struct {
	response          http.ResponseWriter
	name, contentType string
	begun             bool
}

var _ io.Writer = (*download)(nil)

func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		header := d.response.Header()
		header.Set("Content-Type", d.contentType)
		header.Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
		header.Set("Cache-Control", "no-store")
	}
	_ = http.NewResponseController(d.response).SetWriteDeadline(time.Now().Add(stallTimeout)) // Not every writer has one.
	return d.response.Write(p)
}
