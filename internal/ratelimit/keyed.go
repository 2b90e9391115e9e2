package ratelimit

import (
	"hash/maphash"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxKeys bounds a Keyed to about 8 MiB. The key that has been quiet longest is
// forgotten first, and its bucket has almost always refilled by then.
const maxKeys = 1 << 16

// Keyed is one bucket for each buyer or address, in bounded memory.
type Keyed struct {
	rate Rate
	seed maphash.Seed

	mu     sync.Mutex
	fullAt *simplelru.LRU[uint64, time.Time] // By hash, so that a long key costs no more.
}

// NewKeyed returns a Keyed whose buckets each have the given rate.
func NewKeyed(rate Rate) *Keyed {
	fullAt, _ := simplelru.NewLRU[uint64, time.Time](maxKeys, nil) // Fails only for a size below 1.
	return &Keyed{rate: rate, seed: maphash.MakeSeed(), fullAt: fullAt}
}

// Take takes a token from key's bucket and returns zero, or returns the wait for the next one.
func (k *Keyed) Take(key string, now time.Time) time.Duration {
	hash := maphash.String(k.seed, key)
	k.mu.Lock()
	defer k.mu.Unlock()
	fullAt, _ := k.fullAt.Peek(hash)
	fullAt, wait := k.rate.take(fullAt, now)
	k.fullAt.Add(hash, fullAt)
	return wait
}
