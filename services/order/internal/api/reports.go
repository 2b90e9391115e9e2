package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/sheet"
)

const (
	defaultExportPageSize = 100
	maxExportPageSize     = 1000 // as many paymentKeys as ListSettlements takes
)

// GetOverview implements ReportService.
func (s *Server) GetOverview(ctx context.Context, r *orderv1.GetOverviewRequest) (*orderv1.Overview, error) {
	// The totals follow the feed, and should include what the caller has just done.
	if _, err := s.deps.Feed.Sequence(ctx); err != nil {
		return nil, err
	}
	return s.deps.Reports.Overview(ctx, r.GetStartDate(), r.GetEndDate())
}

// ListExportRows implements ReportService.
func (s *Server) ListExportRows(ctx context.Context, r *orderv1.ListExportRowsRequest) (*orderv1.ListExportRowsResponse, error) {
	size := min(cmp.Or(int(r.GetPageSize()), defaultExportPageSize), maxExportPageSize)
	return s.deps.Reports.Export(ctx, r.GetStartDate(), r.GetEndDate(), r.GetPageToken(), size)
}

// routeExportFiles adds the only routes that are not one gRPC call each.
func routeExportFiles(gateway *runtime.ServeMux, reports orderv1.ReportServiceClient) (err error) {
	for _, format := range []sheet.Format{sheet.CSV, sheet.XLSX} {
		err = errors.Join(err, gateway.HandlePath(http.MethodGet, "/v1/export."+string(format), func(w http.ResponseWriter, r *http.Request, _ map[string]string) {
			query := r.URL.Query()
			for name := range query {
				if name != "startDate" && name != "endDate" && name != "lang" { // A misspelt date would export another month.
					WriteError(w, r, problem.New(problem.InvalidArgument, "%q is none of startDate, endDate and lang", name))
					return
				}
			}
			if err := sheet.Serve(w, r, reports, format, query.Get("startDate"), query.Get("endDate")); err != nil {
				WriteError(w, r, err)
			}
		}))
	}
	return err
}
