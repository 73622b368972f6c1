package tasks

import (
	"context"
	"time"

	"cuemux/orchestrator/config"
	"cuemux/panes/pool"
)

// standbyTime is how long runners stay ready after a command from the command line.
const standbyTime = time.Minute

func standbyFor(c config.Config) pool.Standby {
	if !c.StandsBy {
		return pool.Standby{}
	}
	return pool.Standby{Time: min(standbyTime, c.Limits.IdleSession), Key: c.Database}
}

// StandBy lends runners to this project's command lines, and records their tasks,
// until none has come for a while.
func (ts *Tasks) StandBy(ctx context.Context, socket string) error {
	return ts.pool.Lend(ctx, socket, func() { ts.history.plan(recordDelay) })
}

// BorrowAhead is [pool.Pool.BorrowAhead].
func (ts *Tasks) BorrowAhead(ctx context.Context) { ts.pool.BorrowAhead(ctx) }
