package simulation

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A seed tells the same story only while the product makes the same calls in the same order, so each
// of these faults also has a test of its own beside its cause.
var foundFaults = []struct {
	seed  uint64
	fault string
}{
	{184, "reconciliation took a failed lookup of a late approval for an answer, and opened a case"},
	{230, "points stayed earned on cash that was refunded by amount after a line that earns none"},
	{981, "a refund in flight when its deposit was reversed never ended, and the order held its goods for ever"},
	{1142, "the same, beside the refund of a second payment"},
	{3534, "the failure log forgot that an account had lapsed, and a reversal after its refund opened no case"},
	{8481, "the empty account that an order expired with was logged as a second approval, after a late one"},
}

func TestSeedsThatFoundFaults(t *testing.T) {
	t.Parallel()
	m := startMachine(t)
	for _, found := range foundFaults {
		assert.Empty(t, m.simulate(found.seed).failures, "seed %d: %s", found.seed, found.fault)
	}
}
