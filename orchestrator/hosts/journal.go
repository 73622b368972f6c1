package hosts

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"cuemux/panes/proc"
	"cuemux/store"
)

// journal is the far side's record of the calls whose replies the near side has
// not confirmed. It is kept in memory, and saved only when a link ends, for the
// next link of the same client to take over.
//
// A new link first stops the process of the old one, which may not have noticed
// the drop. From then on no delayed request can arrive, so a call that is not in
// the journal never ran. A process that is killed saves nothing: the next journal
// then has a new ID, and cannot vouch for calls that were sent under the old one.
type journal struct {
	Version int    `json:"version"`
	ID      string `json:"id"`

	mu      sync.Mutex        // guards Entries, whose values are never changed
	Entries map[uint64]*entry `json:"entries"`

	// path is "" if the state folder cannot be used.
	path   string
	unlock func()
}

type entry struct {
	// Positions holds how far tasks had been read before the call.
	Positions map[string]store.Position `json:"positions,omitempty"`
	// NewTask is the task that the call was to start.
	NewTask string     `json:"new_task,omitempty"`
	Outcome outcome    `json:"outcome"`
	Result  wireResult `json:"result,omitzero"`
	// Open holds the tasks that the result shows as running.
	Open []string `json:"open,omitempty"`
}

// takeOver stops the client's previous link, and continues its journal.
func takeOver(ctx context.Context, home store.Home, client string) *journal {
	j := &journal{Version: protocol, ID: rand.Text(), Entries: map[uint64]*entry{}, unlock: func() {}}
	path := home.Path("links", client)
	unlock, err := lockFromOwner(ctx, home, path)
	if err != nil {
		return j
	}
	j.path, j.unlock = path, unlock
	self, _ := proc.Self()
	owner, _ := json.Marshal(self)
	_ = store.WriteFile(path+".owner", owner) // without it, the next link waits for this one to end
	var saved journal
	data, _ := os.ReadFile(path)
	// The file is removed as it is taken over. Otherwise, if this process were killed, the next one
	// would take the stale file for this one's journal.
	if json.Unmarshal(data, &saved) == nil && saved.Version == protocol && saved.Entries != nil && os.Remove(path) == nil {
		j.ID, j.Entries = saved.ID, saved.Entries
	}
	return j
}

// lockFromOwner asks the lock's holder to stop, and kills one that will not.
func lockFromOwner(ctx context.Context, home store.Home, path string) (unlock func(), err error) {
	for started := time.Now(); time.Since(started) < 3*shutdownTimeout; {
		var owner proc.Identity
		if data, err := os.ReadFile(path + ".owner"); err == nil && json.Unmarshal(data, &owner) == nil {
			signal := syscall.SIGTERM
			if time.Since(started) > 2*shutdownTimeout {
				signal = syscall.SIGKILL
			}
			_ = owner.Signal(signal)
		}
		try, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		unlock, err = home.Lock(try, path)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	return unlock, err
}

// close saves the journal if the client may come back, and lets its next link in.
func (j *journal) close(keep bool) {
	defer j.unlock()
	if j.path == "" {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if keep {
		data, _ := json.Marshal(j)
		_ = store.WriteFile(j.path, data) // a partial file does not parse
	} else {
		_ = os.Remove(j.path + originSuffix)
	}
	_ = os.Remove(j.path + ".owner")
}

// lookUp returns what is known of a call that was sent under a journal's id.
func (j *journal) lookUp(key uint64, id string) entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch e := j.Entries[key]; {
	case e != nil:
		return *e
	case id == "" || id == j.ID:
		return entry{Outcome: neverArrived}
	}
	return entry{Outcome: forgotten}
}

// newestFirst returns the calls that are not confirmed.
func (j *journal) newestFirst() (entries []entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(j.Entries))) {
		entries = append(entries, *j.Entries[key])
	}
	return entries
}

func (j *journal) record(key uint64, e entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.Entries[key] = &e
}

func (j *journal) forget(keys []uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, key := range keys {
		delete(j.Entries, key)
	}
}
