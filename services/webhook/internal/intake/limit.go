package intake

import (
	"time"

	"github.com/hanbeon-pay/hanbeon/internal/ratelimit"
)

// limit is a shared bucket behind one for each key, so that a flood under one key cannot empty it.
type limit struct {
	each *ratelimit.Keyed
	all  *ratelimit.Bucket
}

func newLimit(all, each ratelimit.Rate) limit {
	return limit{each: ratelimit.NewKeyed(each), all: ratelimit.NewBucket(all)}
}

func (l limit) take(key string, now time.Time) (wait time.Duration) {
	if wait := l.each.Take(key, now); wait > 0 {
		return wait
	}
	return l.all.Take(now)
}
