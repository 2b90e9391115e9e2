package gate

import (
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
)

const (
	tripInARow = 10
	tripSample = 50
	tripWindow = time.Minute

	// OpenFor is how long the breaker stays open before it lets a probe through.
	OpenFor = 10 * time.Second
	// While a probe is out, the others ask again this soon.
	probeWait = time.Second
)

// How a call counts for the breaker, unless it succeeded.
var (
	errOutage   = errors.New("the provider is out")
	errExcluded = errors.New("the call says nothing about the provider's health")
)

// breaker is gobreaker, with two additions: it can say when it will probe, and a probe that hangs for
// a whole timeout does not keep it from probing again. A nil breaker is always closed.
type breaker struct {
	openFor time.Duration

	mu      sync.Mutex
	circuit *gobreaker.TwoStepCircuitBreaker[struct{}]
	probeAt time.Time // On the real clock, as gobreaker's times are.
}

func newBreaker(openFor time.Duration) *breaker {
	b := &breaker{openFor: openFor}
	b.circuit = b.newCircuit()
	return b
}

func (b *breaker) newCircuit() *gobreaker.TwoStepCircuitBreaker[struct{}] {
	return gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Interval:     tripWindow,
		BucketPeriod: tripWindow / 12,
		Timeout:      b.openFor,
		IsExcluded:   func(err error) bool { return errors.Is(err, errExcluded) },
		ReadyToTrip: func(counts gobreaker.Counts) bool {
			ended := counts.TotalSuccesses + counts.TotalFailures
			return counts.ConsecutiveFailures >= tripInARow || ended >= tripSample && 2*counts.TotalFailures >= ended
		},
		// The circuit is used only with mu held.
		OnStateChange: func(_ string, _, to gobreaker.State) {
			switch to {
			case gobreaker.StateOpen:
				b.probeAt = time.Now().Add(b.openFor)
				slog.Warn("the circuit breaker is open; calls to Toss are held back")
			case gobreaker.StateClosed:
				slog.Info("the circuit breaker is closed")
			case gobreaker.StateHalfOpen:
			}
		},
	})
}

// allow returns a function to report the call's end with, or else how long to wait.
func (b *breaker) allow() (report func(error), wait time.Duration) {
	if b == nil {
		return func(error) {}, 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()

	circuit := b.circuit
	done, err := circuit.Allow()
	switch {
	case errors.Is(err, gobreaker.ErrOpenState):
		return nil, max(time.Until(b.probeAt), time.Millisecond)
	case err != nil && time.Now().Before(b.probeAt):
		return nil, probeWait
	case err != nil:
		done = func(result error) {
			if result == nil && b.circuit == circuit && circuit.State() != gobreaker.StateClosed {
				b.circuit = b.newCircuit()
				slog.Info("the circuit breaker is closed")
			}
		}
	}
	probe := circuit.State() == gobreaker.StateHalfOpen
	if probe {
		b.probeAt = time.Now().Add(b.openFor)
	}
	return func(result error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if probe && errors.Is(result, errExcluded) && circuit.State() == gobreaker.StateHalfOpen {
			b.probeAt = time.Time{} // It was no probe after all.
		}
		done(result)
	}, 0
}

func (b *breaker) state() gobreaker.State {
	if b == nil {
		return gobreaker.StateClosed
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.circuit.State()
}
