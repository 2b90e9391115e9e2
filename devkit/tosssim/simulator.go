// Package tosssim simulates Toss Payments: its API, webhooks, browser SDK and
// payment window, with faults on demand and books of its own to audit against.
//
// It shares no type with the payment service's adapter, so that a mistake in
// one is not mirrored in the other. docs/simulator.md is the manual.
package tosssim

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The simulated shop's id and keys. A client key works only with the secret key of its own kind.
const (
	MerchantID = "tsimshop"

	APIClientKey    = "test_ck_simulator0000000000000000000"
	APISecretKey    = "test_sk_simulator0000000000000000000" //nolint:gosec // Opens only the simulator.
	WidgetClientKey = "test_gck_simulator000000000000000000"
	WidgetSecretKey = "test_gsk_simulator000000000000000000" //nolint:gosec // Opens only the simulator.

	// SecurityKey signs webhooks when Settings.SignWebhooks is on.
	SecurityKey = "5151515151515151515151515151515151515151515151515151515151515151"
)

// korea is the zone of every time that Toss reads or writes.
var korea = time.FixedZone("KST", 9*60*60)

// Config is what a Simulator is built from. The zero value works.
type Config struct {
	Now           func() time.Time // default time.Now
	Rand          io.Reader        // read once, for the seed of every key; default crypto/rand
	WebhookClient *http.Client     // default: waits 10 s and follows no redirect
	StateFile     string           // keeps payments across restarts; default none
	Settings      Settings
}

// Simulator is one shop's view of Toss. It is an http.Handler and an
// http.RoundTripper, is safe for concurrent use, and starts no goroutine unless Run is called.
type Simulator struct {
	clock         func() time.Time
	webhookClient *http.Client
	mux           *http.ServeMux
	webhookQueued chan struct{}

	mu       sync.Mutex
	now      time.Time     // the clock as read by lock, so that one step happens at one instant
	offset   time.Duration // added by Advance
	random   *rand.Rand
	settings Settings
	limiter  *rate.Limiter // nil without a rate limit
	journal  *journal      // nil without a state file
	timers   schedule[func()]
	ledger   ledger
	replays  map[string]*replay
	faults   faultSet
	requests requestLog
	webhooks webhookQueue
}

// New builds a Simulator and loads its state file, if it has one.
func New(config Config) (*Simulator, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Rand == nil {
		config.Rand = cryptorand.Reader
	}
	if config.WebhookClient == nil {
		config.WebhookClient = &http.Client{
			Timeout:       webhookTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	var seed [32]byte
	if _, err := io.ReadFull(config.Rand, seed[:]); err != nil {
		return nil, fmt.Errorf("seed the simulator: %w", err)
	}

	s := &Simulator{
		clock:         config.Now,
		webhookClient: config.WebhookClient,
		mux:           http.NewServeMux(),
		webhookQueued: make(chan struct{}, 1),
		random:        rand.New(rand.NewChaCha8(seed)),
		ledger:        ledger{payments: map[string]*record{}, orders: map[string]*order{}},
		replays:       map[string]*replay{},
		faults:        faultSet{byID: map[int]*activeFault{}, byOrder: map[string][]*activeFault{}, changed: make(chan struct{})},
	}
	if err := s.applySettings(config.Settings); err != nil {
		return nil, err
	}
	if config.StateFile != "" {
		if err := s.restore(config.StateFile); err != nil {
			return nil, fmt.Errorf("load the simulator's state from %s: %w", config.StateFile, err)
		}
	}
	s.routeAPI()
	s.routeControl()
	s.routePages()
	return s, nil
}

// ServeHTTP serves Toss's API, the control API, the browser SDK and the pages.
func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mux.ServeHTTP(w, r)
}

// Run sends webhooks as they fall due, until ctx ends. It then lets go of held
// requests, so that the HTTP server in front can shut down.
func (s *Simulator) Run(ctx context.Context) error {
	defer s.ClearFaults()
	var sending sync.WaitGroup
	defer sending.Wait()

	slots := make(chan struct{}, maxWebhooksInFlight)
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		for ctx.Err() == nil {
			event, request := s.nextWebhook(ctx)
			if event == nil {
				break
			}
			slots <- struct{}{}
			sending.Go(func() {
				defer func() { <-slots }()
				s.sendWebhook(event, request)
			})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		case <-s.webhookQueued:
		}
	}
}

// Close lets go of held requests and closes the state file.
func (s *Simulator) Close() error {
	s.ClearFaults()
	s.lock()
	defer s.unlock()
	err := s.journal.close()
	s.journal = nil
	return err
}

// Now is the time on the simulator's clock.
func (s *Simulator) Now() time.Time {
	s.lock()
	defer s.unlock()
	return s.now
}

// Advance moves the simulator's clock, backwards too, and returns the new time.
func (s *Simulator) Advance(by time.Duration) time.Time {
	s.lock()
	defer s.unlock()
	s.offset += by
	s.journal.add(change{ClockOffset: new(s.offset)})
	s.catchUp()
	return s.now
}

// lock begins a step. Whatever has fallen due happens first, so that expiry needs no goroutine.
func (s *Simulator) lock() {
	s.mu.Lock()
	s.catchUp()
}

// unlock ends a step and saves all that it changed in one write.
func (s *Simulator) unlock() {
	s.journal.flush()
	s.mu.Unlock()
}

func (s *Simulator) catchUp() {
	now := s.clock().Add(s.offset).In(korea)
	for {
		fire, at, ok := s.timers.popDue(now)
		if !ok {
			break
		}
		s.now = at
		fire()
	}
	s.now = now
}

const (
	digits       = "0123456789"
	hexDigits    = digits + "abcdef"
	alphanumeric = hexDigits + "ghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func (s *Simulator) randomText(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[s.random.IntN(len(alphabet))]
	}
	return string(text)
}
