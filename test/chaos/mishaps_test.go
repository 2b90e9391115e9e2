package chaos_test

import (
	"context"
	"time"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
)

const lag = 1500 * time.Millisecond

type namedFault struct {
	kind string
	tosssim.Fault
}

// callMishaps can befall a confirm or a cancel.
var callMishaps = []tosssim.Fault{
	{Reply: tosssim.ReplyLost},
	{Reply: tosssim.ReplyLost, AfterCharge: true},
	{Reply: tosssim.ReplyBadGateway},
	{Reply: tosssim.ReplyBadGateway, AfterCharge: true},
	{Reply: tosssim.ReplyCutOff, AfterCharge: true},
	{Code: "PROVIDER_ERROR"},
	{Code: "FAILED_INTERNAL_SYSTEM_PROCESSING", AfterCharge: true},
	{Code: "A_CODE_OF_NEXT_YEAR", Status: 400, AfterCharge: true},
	{Delay: lag},
	{Delay: lag, AfterCharge: true},
	{Delay: lag, HangUp: true},
	{Delay: lag, HangUp: true, InTransit: true},
}

var lookupMishaps = []tosssim.Fault{
	{Reply: tosssim.ReplyBadGateway},
	{Reply: tosssim.ReplyCutOff, AfterCharge: true},
	{Code: "COMMON_ERROR"},
	{Delay: lag, AfterCharge: true}, // The answer is stale when it arrives.
}

var webhookMishaps = []tosssim.Fault{
	{Reply: tosssim.ReplyLost},
	{Delay: lag},
	{Duplicates: 3},
	{Reorder: true},
}

// inviteMishaps sets the faults that strike this buyer's order alone. Orders with more to them than a card meet more.
func (b *buyer) inviteMishaps(ctx context.Context) error {
	oneIn := 16
	if b.story.eventful {
		oneIn = 2
	}
	var faults []tosssim.Fault
	invite := func(operation tosssim.Operation, from []tosssim.Fault) {
		fault := pick(b.random, from)
		fault.Operation, fault.Times = operation, 1+b.random.IntN(2)
		// A cancel keeps its key, so an error that is replayed under it ends only in a case, after 15 minutes.
		fault.NotReplayed = operation == tosssim.OpCancel && !fault.AfterCharge
		faults = append(faults, fault)
	}
	if b.random.IntN(oneIn) == 0 {
		invite(tosssim.OpConfirm, callMishaps)
	}
	if b.story.eventful && b.random.IntN(oneIn) == 0 {
		invite(tosssim.OpCancel, callMishaps)
	}
	if len(faults) > 0 && b.random.IntN(2) == 0 {
		invite(tosssim.OpLookup, lookupMishaps)
	}
	if b.random.IntN(oneIn) == 0 {
		invite(tosssim.OpWebhook, webhookMishaps)
	}
	return b.inject(ctx, faults...)
}

func (b *buyer) inject(ctx context.Context, faults ...tosssim.Fault) error {
	for _, fault := range faults {
		fault.OrderID = b.orderID
		if _, err := b.run.Toss.Inject(ctx, fault); err != nil {
			return err
		}
		b.run.faults.add("Toss: set on one order's " + string(fault.Operation))
	}
	return nil
}
