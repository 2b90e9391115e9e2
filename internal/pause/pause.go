// Package pause waits in a way that the end of a context cuts short.
package pause

import (
	"context"
	"time"
)

// For waits for d. It returns ctx's error if ctx ends first.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Between makes one pass after another until ctx ends. Each pass returns how long to wait before the next.
func Between(ctx context.Context, pass func() time.Duration) {
	for ctx.Err() == nil {
		_ = For(ctx, pass())
	}
}
