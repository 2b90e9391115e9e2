package redisconn

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A caller gives up after 80 ms in which Redis has answered nobody. A checkout
// meets Redis in two processes, and so loses 160 ms at most to a hung server.
// The silence is counted in ticks, which a starved process skips: its own
// slowness is not blamed on Redis.
const (
	defaultPatience = 80 * time.Millisecond
	silenceTick     = 10 * time.Millisecond
)

// ErrAway means that Redis gave no answer, and the caller should carry on without one.
var ErrAway = errors.New("redis is away")

var errSilent = errors.New("no reply")

// Try runs call unless Redis is known to be away. Its only error is ErrAway.
// call must return an error only when Redis failed it (redis.Nil is an answer).
//
// A call that Try has stopped waiting for runs on, for CallTimeout at most, and
// may still take effect. The end of ctx does not interrupt it.
func (c *Client) Try[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	var none T
	if c.Away() {
		return none, ErrAway
	}
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), CallTimeout)
		defer cancel()
		value, err := call(ctx)
		if err == nil {
			c.replies.Add(1)
		}
		done <- outcome{value, err}
	}()

	ticker := time.NewTicker(silenceTick)
	defer ticker.Stop()
	cause, heard := errSilent, c.replies.Load()
	for silence := time.Duration(0); silence < c.patience; {
		select {
		case result := <-done:
			if result.err == nil {
				return result.value, nil
			}
			cause, silence = result.err, c.patience
		case <-ticker.C:
			silence += silenceTick
			if replies := c.replies.Load(); replies != heard {
				heard, silence = replies, 0
			}
		}
	}
	c.markAway(ctx, cause)
	return none, fmt.Errorf("%w: %w", ErrAway, cause)
}
