package tosssim

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// faultSet holds the faults that can still strike or that still have calls parked.
type faultSet struct {
	lastID  int
	byID    map[int]*activeFault
	byOrder map[string][]*activeFault // those that can still strike; "" is every order
	changed chan struct{}             // closed and replaced when a call is parked or a fault is cleared
}

type activeFault struct {
	Fault
	id     int
	struck int
	parked []*call
}

// Inject adds a fault and returns its id.
func (s *Simulator) Inject(fault Fault) (int, error) {
	if err := fault.validate(); err != nil {
		return 0, err
	}
	s.lock()
	defer s.unlock()
	return s.faults.add(fault), nil
}

// AwaitHeld waits until a fault has at least count calls parked, by its Hold or its Delay.
func (s *Simulator) AwaitHeld(ctx context.Context, id, count int) error {
	for {
		s.lock()
		fault, changed := s.faults.byID[id], s.faults.changed
		enough := fault != nil && len(fault.parked) >= count
		s.unlock()
		switch {
		case fault == nil:
			return conflict("fault %d is unknown, cleared or spent", id)
		case enough:
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("wait for fault %d to hold %d calls: %w", id, count, ctx.Err())
		}
	}
}

// Release completes the calls that a fault has parked, oldest first, before it
// returns. The fault goes on striking if it has Times left.
func (s *Simulator) Release(id int) {
	s.lock()
	defer s.unlock()
	if fault := s.faults.byID[id]; fault != nil {
		s.release(fault)
	}
}

// Clear removes a fault and releases its calls.
func (s *Simulator) Clear(id int) {
	s.lock()
	defer s.unlock()
	s.clear(id)
}

// ClearFaults removes every fault and releases every call.
func (s *Simulator) ClearFaults() {
	s.lock()
	defer s.unlock()
	for _, id := range slices.Sorted(maps.Keys(s.faults.byID)) {
		s.clear(id)
	}
}

func (s *Simulator) clear(id int) {
	if fault := s.faults.byID[id]; fault != nil {
		s.release(fault)
		s.faults.disarm(fault)
		delete(s.faults.byID, id)
		s.faults.notify()
	}
}

func (s *Simulator) release(fault *activeFault) {
	for len(fault.parked) > 0 {
		s.finish(fault.parked[0])
	}
}

func (s *Simulator) park(c *call, fault *activeFault) {
	c.done, c.parkedBy = make(chan struct{}), fault
	fault.parked = append(fault.parked, c)
	s.faults.byID[fault.id] = fault // A spent fault stays known while it has a call parked.
	if fault.Delay > 0 {
		s.timers.add(s.now.Add(fault.Delay), func() { s.finish(c) })
	}
	s.faults.notify()
}

func (s *Simulator) unpark(c *call) {
	fault := c.parkedBy
	// Calls leave in the order they came, or nearly so.
	i := slices.Index(fault.parked, c)
	fault.parked[i], fault.parked[0] = fault.parked[0], nil
	fault.parked = fault.parked[1:]
	s.faults.forgetIfSpent(fault)
	close(c.done)
}

func (f *faultSet) add(fault Fault) int {
	f.lastID++
	active := &activeFault{Fault: fault, id: f.lastID}
	f.byID[active.id] = active
	f.byOrder[fault.OrderID] = append(f.byOrder[fault.OrderID], active)
	return active.id
}

// take returns the fault that strikes a call, if any, and counts the strike.
func (f *faultSet) take(operation Operation, orderID string) *activeFault {
	for _, scope := range [...]string{orderID, ""} {
		for _, fault := range f.byOrder[scope] {
			if fault.Operation == operation || fault.Operation == "" && operation != OpWebhook {
				if fault.struck++; fault.spent() {
					f.disarm(fault)
					f.forgetIfSpent(fault)
				}
				return fault
			}
		}
	}
	return nil
}

func (f *activeFault) spent() bool { return f.Times > 0 && f.struck >= f.Times }

func (f *faultSet) disarm(fault *activeFault) {
	rest := slices.DeleteFunc(f.byOrder[fault.OrderID], func(other *activeFault) bool { return other == fault })
	if f.byOrder[fault.OrderID] = rest; len(rest) == 0 {
		delete(f.byOrder, fault.OrderID)
	}
}

func (f *faultSet) forgetIfSpent(fault *activeFault) {
	if fault.spent() && len(fault.parked) == 0 {
		delete(f.byID, fault.id)
	}
}

func (f *faultSet) notify() {
	close(f.changed)
	f.changed = make(chan struct{})
}
