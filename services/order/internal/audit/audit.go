// Package audit checks the invariants I1 to I7 on a live system. It only reads.
//
// Two cheap passes find suspects: Toss's transactions against the orders, and the orders against the
// payment service's snapshots. A suspect is a violation only if lookups at Toss bear it out for the
// whole of a grace period, so what was merely in flight drops out. Totals are read from one snapshot
// of the database, and need no second look.
package audit

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	paymentv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/payment/v1"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

// Server serves AuditService.
type Server struct {
	orderv1.UnimplementedAuditServiceServer

	db       *database.DB
	payments paymentv1.PaymentServiceClient
	toss     paymentv1.InspectionServiceClient
	now      func() time.Time
	// Audits take turns, so that together they never use more than one of checkout's connections.
	turn chan struct{}
}

// New returns a Server.
func New(db *database.DB, payment grpc.ClientConnInterface, now func() time.Time) *Server {
	return &Server{
		db: db, payments: paymentv1.NewPaymentServiceClient(payment), toss: paymentv1.NewInspectionServiceClient(payment),
		now: now, turn: make(chan struct{}, 1),
	}
}

// run is one audit.
type run struct {
	*Server
	send  func(*orderv1.AuditResponse) error
	grace time.Duration

	// Toss's transactions are read from since, and listed holds the keys of those made until began.
	since, began time.Time
	listed       *keyFilter
	orders       int64 // when the audit began
	suspects     suspects
}

// Audit checks everything once.
func (s *Server) Audit(request *orderv1.AuditRequest, stream grpc.ServerStreamingServer[orderv1.AuditResponse]) (err error) {
	ctx := stream.Context()
	r := &run{Server: s, send: stream.Send, grace: request.GetGrace().AsDuration(), suspects: suspects{}}
	if request.GetSince() != "" {
		if r.since, err = kst.ParseDate(request.GetSince()); err != nil {
			return problem.Invalid("since", "it must be a date such as 2027-03-01")
		}
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, stage := range []func(context.Context) error{r.begin, r.checkTransactions, r.checkOrders, r.recheck, r.checkHoldings} {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) begin(ctx context.Context) (err error) {
	r.began = r.now()
	var first time.Time
	if r.orders, first, err = measure(ctx, r.db); err != nil {
		return err
	}
	if first.IsZero() {
		first = r.began
	}
	if first, _ = kst.ParseDate(kst.Date(first)); r.since.IsZero() {
		r.since = first
	}
	r.listed = newKeyFilter(r.orders)
	return nil
}

func (r *run) progress(stage orderv1.AuditStage, done, total int64, finished bool) error {
	progress := &orderv1.AuditProgress{Stage: stage, Done: done, Total: total, Finished: finished}
	return r.send(&orderv1.AuditResponse{Report: &orderv1.AuditResponse_Progress{Progress: progress}})
}

func (r *run) report(found findings) error {
	for _, violation := range found {
		if err := r.send(&orderv1.AuditResponse{Report: &orderv1.AuditResponse_Violation{Violation: violation}}); err != nil {
			return err
		}
	}
	return nil
}

// invariant is one of the promises in docs/audit.md.
type invariant string

const (
	chargedOnce    invariant = "I1"
	moneyAccounted invariant = "I2"
	paidIsHeld     invariant = "I3"
	refundsAgree   invariant = "I4"
	holdingsAgree  invariant = "I5"
	oneEventEach   invariant = "I6"
	comesToRest    invariant = "I7"
)

type findings []*orderv1.Violation

func (f *findings) add(broken invariant, subject, format string, args ...any) {
	*f = append(*f, &orderv1.Violation{Invariant: string(broken), Subject: subject, Detail: fmt.Sprintf(format, args...)})
}
