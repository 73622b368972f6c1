package runner

import (
	"cmp"
	"context"

	"cuemux/store"
)

const opRecord operation = "record"

// Record returns the task's record, for when the disk has none.
func (c Client) Record(ctx context.Context) (store.Record, error) {
	m, err := c.call(ctx, message{Op: opRecord}, answerTime)
	if err != nil || m.Record == nil {
		return store.Record{}, cmp.Or(err, ErrGone)
	}
	return *m.Record, nil
}
