package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
)

const progressEvery = 2 * time.Second

var auditStages = map[orderv1.AuditStage]string{
	orderv1.AuditStage_AUDIT_STAGE_TRANSACTIONS: "transactions at Toss",
	orderv1.AuditStage_AUDIT_STAGE_ORDERS:       "orders",
	orderv1.AuditStage_AUDIT_STAGE_RECHECK:      "orders that needed a second look",
	orderv1.AuditStage_AUDIT_STAGE_HOLDINGS:     "orders against stock, coupons and points",
}

type auditCommand struct {
	operator `embed:""`

	Since string        `placeholder:"DATE" env:"-" help:"Read Toss's transactions from this Korean date. Default: that of the first order."`
	Grace time.Duration `default:"15s" env:"-" help:"How long a difference has to last before it is a violation."`
}

// unfinishedAuditError has an exit code of its own, so that a script can tell "unknown" from "wrong".
type unfinishedAuditError struct{ cause error }

func (u unfinishedAuditError) Error() string {
	return "the audit did not finish: " + status.Convert(u.cause).Message()
}

func (unfinishedAuditError) ExitCode() int { return 2 }

// Run prints violations and the verdict on standard output, and progress on standard error.
func (c *auditCommand) Run(ctx context.Context) error {
	began := time.Now()
	violations, err := c.audit(ctx)
	switch {
	case err != nil:
		return unfinishedAuditError{err}
	case violations == 1:
		return errors.New("1 violation")
	case violations > 1:
		return fmt.Errorf("%d violations", violations)
	}
	fmt.Printf("No violations: I1 to I7 hold (%s).\n", time.Since(began).Round(time.Millisecond))
	return nil
}

func (c *auditCommand) audit(ctx context.Context) (violations int, err error) {
	conn, err := c.dial()
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	stream, err := orderv1.NewAuditServiceClient(conn).Audit(ctx, &orderv1.AuditRequest{Since: c.Since, Grace: durationpb.New(c.Grace)})
	if err != nil {
		return 0, err
	}
	for shown := time.Now(); ; {
		report, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return violations, nil
		} else if err != nil {
			return violations, err
		}
		if v := report.GetViolation(); v != nil {
			violations++
			fmt.Printf("%s  %s  %s\n", v.GetInvariant(), printable(v.GetSubject()), printable(v.GetDetail()))
		} else if report.GetProgress().GetFinished() || time.Since(shown) >= progressEvery {
			shown = time.Now()
			printProgress(report.GetProgress())
		}
	}
}

func printProgress(p *orderv1.AuditProgress) {
	switch stage := auditStages[p.GetStage()]; {
	case p.GetFinished():
		fmt.Fprintf(os.Stderr, "checked %d %s\n", p.GetDone(), stage)
	case p.GetTotal() > 0:
		fmt.Fprintf(os.Stderr, "  ... %d of %d %s\n", p.GetDone(), p.GetTotal(), stage)
	default:
		fmt.Fprintf(os.Stderr, "  ... %d %s\n", p.GetDone(), stage)
	}
}

// printable keeps a customer's id, which is the merchant's own text, from breaking a line or driving the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
