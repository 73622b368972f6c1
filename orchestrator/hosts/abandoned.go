package hosts

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/panes/proc"
	"cuemux/store"
)

// A server that quits while its link is stalled cannot fetch its lost replies, and the host counts
// their output as read. So the next process from that machine abandons those calls on its behalf,
// which makes their output unread again, before it makes any call of its own.

const originSuffix = ".origin"

// origin is the near process of a client. It is on disk for as long as that client's journal may be.
type origin struct {
	Version int           `json:"version"`
	Machine string        `json:"machine"`
	Process proc.Identity `json:"process"`
}

// introduce notes this link's origin, and returns those of the other clients from its machine.
func (f *far) introduce() map[string]proc.Identity {
	home, others := f.local.Config.Home, map[string]proc.Identity{}
	own := marshal(origin{protocol, f.Machine, f.Origin})
	_ = store.WriteFile(home.Path("links", f.Client+originSuffix), own) // if this fails, lost output is still in the task's log
	entries, _ := os.ReadDir(home.Path("links"))
	for _, entry := range entries {
		client, isOrigin := strings.CutSuffix(entry.Name(), originSuffix)
		if !isOrigin || client == f.Client {
			continue
		}
		var other origin
		data, _ := os.ReadFile(home.Path("links", entry.Name()))
		if json.Unmarshal(data, &other) == nil && other.Version == protocol && other.Machine == f.Machine {
			others[client] = other.Process
		}
	}
	return others
}

// abandon stops the links of clients that have gone, and makes their unconfirmed output unread.
func (f *far) abandon(ctx context.Context, r request) response {
	for _, client := range r.Abandoned {
		if validClient().MatchString(client) && client != f.Client {
			f.giveUp(takeOver(ctx, f.local.Config.Home, client))
		}
	}
	return response{}
}

// giveUp closes a journal whose client will not come back, and makes its calls' output unread.
func (f *far) giveUp(j *journal) {
	for _, e := range j.newestFirst() { // so that each task ends at its earliest position
		f.rewind(wireCall{Call: api.Call{NewTask: e.NewTask}}, e)
	}
	j.close(false)
}

// abandonOthers asks the host to abandon the calls of this machine's earlier processes that have
// ended.
func (h *Host) abandonOthers(l *link) error {
	r := request{Op: opAbandon, Key: h.lastKey.Add(1)}
	for client, process := range l.Others {
		if !process.Alive() {
			r.Abandoned = append(r.Abandoned, client)
		}
	}
	if r.Abandoned == nil {
		return nil
	}
	_, err := l.roundTrip(h.set.life, r, nil)
	return err
}

// confirmSoon tells the host of the replies that have arrived, unless a call does so
// first. Their output would come twice if this process were killed before that.
func (h *Host) confirmSoon(l *link) {
	const delay = 50 * time.Millisecond
	time.AfterFunc(delay, func() {
		// The keys stay in h.received, since this message has no answer and may be lost.
		h.mu.Lock()
		keys := slices.Clone(h.received)
		h.mu.Unlock()
		if len(keys) > 0 {
			_ = l.send(h.set.life, request{Op: opConfirm, Received: keys})
		}
	})
}
