// Package clock holds the one way in which the orchestrator's loops sleep.
package clock

import (
	"context"
	"time"
)

// Sleep waits so long, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
