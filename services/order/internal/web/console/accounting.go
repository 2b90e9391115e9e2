package console

import (
	"net/http"

	"github.com/a-h/templ"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/sheet"
)

func (s *server) reconciliations(r *http.Request) (templ.Component, error) {
	list, err := s.operations.ListReconciliations(r.Context(), &orderv1.ListReconciliationsRequest{PageSize: pageSize, PageToken: param(r.Context(), "page")})
	return reconciliationsPage(list, kst.Date(s.now())), err
}

func (s *server) reconciliation(r *http.Request) (templ.Component, error) {
	run, err := s.operations.GetReconciliation(r.Context(), &orderv1.GetReconciliationRequest{ReconciliationId: r.PathValue("runId")})
	return reconciliationPage(run), err
}

func (s *server) startReconciliation(r *http.Request) (flash, error) {
	run, err := s.operations.StartReconciliation(r.Context(), &orderv1.StartReconciliationRequest{Date: typed(r, "date")})
	return done(r.Context(), "대사를 시작했어요.", "The run has started.").leadingTo(link("reconciliations", run.GetReconciliationId())), err
}

func runStatus(run *orderv1.Reconciliation) label {
	switch {
	case !run.GetDone() && run.GetError() != "":
		return label{caution, "재시도 중", "Retrying"}
	case !run.GetDone():
		return label{busy, "진행 중", "Running"}
	case run.GetUnexplainedCount() > 0:
		return label{bad, "확인 필요", "Needs a person"}
	case run.GetCorrectedCount() > 0:
		return label{good, "보정 후 일치", "Corrected"}
	}
	return label{good, "일치", "Matches Toss"}
}

func (s *server) export(r *http.Request) (templ.Component, error) {
	ctx := r.Context()
	rows, err := s.reports.ListExportRows(ctx, &orderv1.ListExportRowsRequest{
		StartDate: param(ctx, "from"), EndDate: param(ctx, "to"), PageSize: pageSize, PageToken: param(ctx, "page"),
	})
	return exportPage(rows), besideForm(ctx, err)
}

func (s *server) download(w http.ResponseWriter, r *http.Request) {
	var err error
	switch format := sheet.Format(r.PathValue("format")); format {
	case sheet.CSV, sheet.XLSX:
		err = sheet.Serve(w, r, s.reports, format, param(r.Context(), "from"), param(r.Context(), "to"))
	default:
		err = problem.New(problem.NotFound, "the export comes as csv or xlsx")
	}
	if err != nil {
		showError(w, r, err)
	}
}
