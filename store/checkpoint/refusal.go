package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"cuemux/store"
)

// refusal records that a project gets no checkpoints. It is cached for a while, since the scan
// that found that out was slow.
type refusal struct {
	Reason  string        `json:"reason"`
	Limits  Limits        `json:"limits"`
	Checked time.Time     `json:"checked"`
	Took    time.Duration `json:"took_ns"`
	Told    bool          `json:"told"`
}

func (r refusal) holds() bool { return time.Since(r.Checked).Abs() < max(10*time.Minute, 200*r.Took) }

func (p *project) refusalFile() store.JSONFile { return store.JSONFile(p.path("refused.json")) }

func (p *project) refusal(cause string, took time.Duration) refusal {
	return refusal{Reason: fmt.Sprintf("commands in %s get none, since %s", Path(p.root), cause), Limits: p.Limits, Checked: time.Now(), Took: took}
}

// checkpoint scans, unless the project is refused.
func (r *Recording) checkpoint(ctx context.Context) error {
	p, began := r.project, time.Now()
	var refused refusal
	known := p.refusalFile().Read(&refused) == nil && refused.Limits == p.Limits
	r.failure.Told = known && refused.Told
	switch {
	case known && refused.holds():
	case holdsHome(p.root):
		refused = p.refusal("it holds the home folder; work in a project's own folder", 0)
	default:
		err := p.refresh(ctx, true, nil)
		if _, large := errors.AsType[tooLarge](err); !large && !errors.Is(err, context.DeadlineExceeded) {
			r.failure.Told = false
			if refused.Reason != "" {
				_ = os.Remove(string(p.refusalFile()))
			}
			return err
		}
		refused = p.refusal(reason(err)+"; ignore what is generated, or see [undo] in the settings", time.Since(began))
	}
	if !refused.Told {
		refused.Told = true
		_ = p.refusalFile().Write(refused)
	}
	return errors.New(refused.Reason)
}

// refuseIfSlow turns checkpoints off for a project that is slow to list, as on a network file
// system. It judges by the walk after a command, since the walk before it may have met cold
// caches.
func (p *project) refuseIfSlow() {
	const slow = 5 * time.Second
	if p.walked > slow {
		_ = p.refusalFile().Write(p.refusal(fmt.Sprintf("looking through it takes %.0f s", p.walked.Seconds()), p.walked))
	}
}
