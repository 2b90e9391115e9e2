package console

import (
	"context"
	"fmt"
	"math"
	"strconv"

	orderv1 "github.com/hanbeon-pay/hanbeon/gen/hanbeon/order/v1"
	"github.com/hanbeon-pay/hanbeon/internal/kst"
	"github.com/hanbeon-pay/hanbeon/services/order/internal/web/locale"
)

// Charts are laid out in percentages of their box, so they fit any width while their text keeps its size.

const gridSteps = 4

// plot places the days of a period from left to right, and values from floor up to ceiling.
type plot struct {
	days           []*orderv1.Totals
	floor, ceiling float64
}

func salesPlot(days []*orderv1.Totals) plot {
	var highest int64
	for _, day := range days {
		highest = max(highest, day.GetSalesAmount(), day.GetRefundAmount())
	}
	return plot{days: days, ceiling: roundCeiling(highest)}
}

// ratePlot starts at the fifth of the scale that holds the lowest rate, which keeps a dip visible.
func ratePlot(days []*orderv1.Totals) plot {
	lowest := 0.8
	for _, day := range days {
		if day.ApprovalRate != nil {
			lowest = min(lowest, day.GetApprovalRate())
		}
	}
	return plot{days: days, floor: math.Floor(lowest*5) / 5, ceiling: 1}
}

// roundCeiling returns a top of the scale, at or above highest, whose grid lines fall on round numbers.
func roundCeiling(highest int64) float64 {
	for magnitude := 1000.0; ; magnitude *= 10 {
		for _, step := range []float64{1, 1.5, 2, 2.5, 3, 4, 5, 7.5} {
			if ceiling := step * magnitude * gridSteps; ceiling >= float64(highest) {
				return ceiling
			}
		}
	}
}

func percent(fraction float64) string { return strconv.FormatFloat(fraction*100, 'f', 2, 64) + "%" }

// x is a place within a day's slot: 0 is its left edge and 1 its right.
func (p plot) x(day int, within float64) string { return p.width(float64(day) + within) }

func (p plot) width(slots float64) string { return percent(slots / float64(len(p.days))) }

func (p plot) y(value float64) string { return percent(1 - p.share(value)) }

func (p plot) height(value float64) string { return percent(p.share(value)) }

func (p plot) share(value float64) float64 { return max(value-p.floor, 0) / (p.ceiling - p.floor) }

func (p plot) gridValue(step int) float64 {
	return p.floor + (p.ceiling-p.floor)*float64(step)/gridSteps
}

// labelled picks about five days to name, counting back from the last.
func (p plot) labelled(day int) bool { return (len(p.days)-1-day)%((len(p.days)+4)/5) == 0 }

// previousRate returns the last day before this one that has an approval rate, or -1.
func (p plot) previousRate(day int) int {
	for day--; day >= 0 && p.days[day].ApprovalRate == nil; {
		day--
	}
	return day
}

func shortDate(ctx context.Context, date string) string {
	day, err := kst.ParseDate(date)
	if err != nil {
		return date
	}
	return day.Format(t(ctx, "1/2", "Jan 2"))
}

// compactWon writes an axis label in the units that each language counts in: 150만 or 1.5M.
func compactWon(ctx context.Context, amount float64) string {
	type unit struct {
		size   float64
		suffix string
	}
	units := []unit{{1e9, "B"}, {1e6, "M"}, {1e3, "K"}}
	if locale.From(ctx) == locale.Korean {
		units = []unit{{1e8, "억"}, {1e4, "만"}, {1e3, "천"}}
	}
	for _, u := range units {
		if amount >= u.size {
			return fmt.Sprintf("%.4g%s", amount/u.size, u.suffix)
		}
	}
	return fmt.Sprintf("%.0f", amount)
}

func wholePercent(_ context.Context, rate float64) string { return fmt.Sprintf("%.0f%%", rate*100) }
