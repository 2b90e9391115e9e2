package chaos_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hanbeon-pay/hanbeon/devkit/tosssim"
	"github.com/hanbeon-pay/hanbeon/test/harness"
)

const (
	outage = 700 * time.Millisecond
	// pastLease outlasts the order lock's lease, and PostgreSQL's patience with an idle transaction.
	pastLease = 11 * time.Second
	// killsPerRound is how many kills go with one fault of every other kind.
	killsPerRound = 25
)

// blow is one fault of the schedule. strike returns when the fault is over.
type blow struct {
	kind   string
	strike func()
}

// storm is the faults that strike processes, servers, links and all of Toss.
type storm struct {
	*run
	t        *testing.T
	schedule []blow
	struck   int
	raging   sync.WaitGroup

	// A replica meets one fault at a time, and so does a server. A replica cannot start
	// without PostgreSQL, so it holds postgres for reading until it is up.
	busy     map[*harness.Process]*sync.Mutex
	postgres sync.RWMutex
	redis    sync.Mutex
}

func newStorm(t *testing.T, r *run) *storm {
	s := &storm{run: r, t: t, busy: map[*harness.Process]*sync.Mutex{}}
	for _, p := range r.Processes() {
		s.busy[p] = new(sync.Mutex)
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	// Order and payment move the money, so they are killed twice as often as webhook.
	victims := slices.Concat(r.Processes(), r.Orders, r.Payments)
	for i := range *kills {
		s.schedule = append(s.schedule, s.kill(victims[i%len(victims)]))
	}
	for range max(1, *kills/killsPerRound) {
		s.schedule = slices.Concat(s.schedule, s.freezes(random), s.postgresFaults(random), s.tossFaults(random))
		if *lock {
			s.schedule = append(s.schedule, s.redisFaults(random)...)
		}
	}
	random.Shuffle(len(s.schedule), func(i, j int) { s.schedule[i], s.schedule[j] = s.schedule[j], s.schedule[i] })
	return s
}

// advance starts the faults that are due at some progress from 0 to 1. They are spread evenly, and overlap.
func (s *storm) advance(progress float64) {
	for ; s.struck < len(s.schedule) && float64(s.struck+1) <= progress*float64(len(s.schedule)+1); s.struck++ {
		next := s.schedule[s.struck]
		s.raging.Go(func() {
			next.strike()
			s.faults.add(next.kind)
		})
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// exclusively makes the blows take turns.
func exclusively(turn sync.Locker, blows ...blow) []blow {
	for i, b := range blows {
		blows[i].strike = func() {
			turn.Lock()
			defer turn.Unlock()
			b.strike()
		}
	}
	return blows
}

// interrupt is a blow that stops something, and later resumes it.
func interrupt(kind string, stop func(), lasts time.Duration, resume func()) blow {
	return blow{kind, func() {
		stop()
		time.Sleep(lasts)
		resume()
	}}
}

func (s *storm) kill(p *harness.Process) blow {
	service, _, _ := strings.Cut(p.Name, "-")
	return exclusively(s.busy[p], interrupt("kill -9: "+service, p.Kill, 0, func() {
		s.postgres.RLock()
		defer s.postgres.RUnlock()
		p.Start(s.t)
	}))[0]
}

func (s *storm) freezes(random *rand.Rand) (blows []blow) {
	for _, replicas := range [][]*harness.Process{s.Orders, s.Payments, s.Webhooks} {
		p := pick(random, replicas)
		blows = append(blows, exclusively(s.busy[p], interrupt("SIGSTOP past the lease", p.Freeze, pastLease, p.Thaw))...)
	}
	return blows
}

func (s *storm) postgresFaults(random *rand.Rand) []blow {
	start := func() { s.Postgres.Start(s.t) }
	return exclusively(&s.postgres, append(s.linkFaults(random, harness.ToPostgres),
		interrupt("PostgreSQL: crash or restart", s.Postgres.Kill, 0, start),
		interrupt("PostgreSQL: crash or restart", s.Postgres.Stop, 0, start),
		interrupt("PostgreSQL: hang", s.Postgres.Freeze, outage, s.Postgres.Thaw),
	)...)
}

func (s *storm) redisFaults(random *rand.Rand) []blow {
	flush := blow{"Redis: flush", func() { s.Redis.Flush(s.t) }}
	return exclusively(&s.redis, append(s.linkFaults(random, harness.ToRedis), flush, flush,
		interrupt("Redis: crash or hang", s.Redis.Kill, outage, func() { s.Redis.Start(s.t) }),
		interrupt("Redis: crash or hang", s.Redis.Freeze, 2*outage, s.Redis.Thaw),
	)...)
}

func (s *storm) linkFaults(random *rand.Rand, link harness.Link) (blows []blow) {
	for _, toxic := range []string{"", slowReplies, lostReplies} {
		c := pick(random, s.network.cables[link])
		blows = append(blows, blow{"network: to " + string(link), func() { c.spoil(toxic, outage) }})
	}
	return blows
}

// tossFaults strike every order at once. A 429 is among them, because even one pauses every replica.
func (s *storm) tossFaults(random *rand.Rand) []blow {
	blows := s.linkFaults(random, harness.ToToss)
	for _, f := range []namedFault{
		{"outage", tosssim.Outage()},
		{"hang", tosssim.Fault{AfterCharge: true, Hold: true}},
		{"429", tosssim.Fault{Operation: tosssim.OpConfirm, Reply: tosssim.ReplyThrottled}},
		{"429", tosssim.Fault{Reply: tosssim.ReplyThrottled, RetryAfter: 1, RetryAfterAsDate: true, NotReplayed: true}},
	} {
		blows = append(blows, blow{"Toss: " + f.kind, func() {
			id, err := s.Toss.Inject(s.t.Context(), f.Fault)
			require.NoError(s.t, err)
			time.Sleep(outage)
			require.NoError(s.t, s.Toss.Clear(s.t.Context(), id))
		}})
	}
	return blows
}
