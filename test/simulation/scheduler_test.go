package simulation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"
)

// scheduler runs tasks one at a time on a clock of its own. A task runs until it sleeps, and the
// seed alone decides who is next, so a run can be repeated exactly.
type scheduler struct {
	*rand.Rand
	now      time.Time
	sleeping []*task
	current  *task
	yielded  chan struct{}
	spawned  int

	trace    []string
	failures []string
}

// task is one line of work. The product may hand it from one goroutine to another, but only one runs.
type task struct {
	name   string
	wakeAt time.Time
	wake   chan struct{}
}

// spawn starts work after a delay.
func (s *scheduler) spawn(name string, after time.Duration, work func()) {
	s.spawned++
	t := &task{name: fmt.Sprint(name, "#", s.spawned), wakeAt: s.now.Add(after), wake: make(chan struct{})}
	s.sleeping = append(s.sleeping, t)
	go func() {
		<-t.wake
		defer func() {
			if cause := recover(); cause != nil {
				s.failf("panic: %v\n%s", cause, debug.Stack())
			}
			s.yielded <- struct{}{}
		}()
		work()
	}()
}

// sleep lets other tasks run until d has passed.
func (s *scheduler) sleep(d time.Duration) {
	t := s.current
	t.wakeAt = s.now.Add(d)
	s.sleeping = append(s.sleeping, t)
	s.yielded <- struct{}{}
	<-t.wake
}

// run returns when every task has ended.
func (s *scheduler) run() {
	for len(s.sleeping) > 0 {
		s.current = slices.MinFunc(s.sleeping, func(a, b *task) int { return a.wakeAt.Compare(b.wakeAt) })
		s.sleeping = slices.DeleteFunc(s.sleeping, func(t *task) bool { return t == s.current })
		if s.current.wakeAt.After(s.now) {
			s.now = s.current.wakeAt
		}
		s.current.wake <- struct{}{}
		<-s.yielded
	}
	s.current = nil
}

func (s *scheduler) clock() time.Time { return s.now }

// Read makes the seed the source of the product's ids and jitter too.
func (s *scheduler) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(s.UintN(256))
	}
	return len(p), nil
}

func (s *scheduler) chance(p float64) bool { return s.Float64() < p }

// between is as likely to return milliseconds as minutes, if the range has both.
func (s *scheduler) between(least, most time.Duration) time.Duration {
	// Whole-number arithmetic gives the same result on every processor.
	doublings := math.Ilogb(float64(most / least))
	floor := least << s.IntN(doublings+1)
	return min(most, floor+time.Duration(s.Int64N(int64(floor)))).Truncate(time.Microsecond)
}

func pick[T any](s *scheduler, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *scheduler) notef(format string, args ...any) {
	who := "-"
	if s.current != nil {
		who = s.current.name
	}
	s.trace = append(s.trace, s.now.Format("02 15:04:05.000 ")+who+" "+fmt.Sprintf(format, args...))
}

func (s *scheduler) failf(format string, args ...any) {
	s.failures = append(s.failures, fmt.Sprintf(format, args...))
	s.notef("VIOLATION "+format, args...)
}
