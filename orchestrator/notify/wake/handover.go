package wake

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/internal/clock"
	"cuemux/panes/proc"
	"cuemux/store"
)

// A client may restart its server while it waits to be told of a task. So a server
// keeps on disk what its client waits for, and the next one takes that over.

const handoverVersion = 1

// handover is what one server leaves for the next.
type handover struct {
	Version        int
	Server, Client proc.Identity
	// ClientName is the one that the client gave, and Project the server's.
	ClientName, Project string
	// Threads holds, by task, the conversation that waits for it.
	Threads map[string]string
}

// handoverFile is this server's own.
type handoverFile struct {
	mu    sync.Mutex // guards saved
	saved map[string]string
}

var thisClient = sync.OnceValue(clients.Process)

func (w *Waker) handoverFolder() string { return w.config.Home.Path("awaited") }

// saveHandover writes the file if the tasks that the client waits for have changed.
func (w *Waker) saveHandover(clientName string) {
	w.handover.mu.Lock()
	defer w.handover.mu.Unlock()
	threads := map[string]string{}
	for task, in := range w.events.AllTracked() {
		threads[task] = in.Thread
	}
	if maps.Equal(threads, w.handover.saved) || w.config.ReadOnly {
		return
	}
	w.handover.saved = threads
	path := filepath.Join(w.handoverFolder(), strconv.Itoa(os.Getpid()))
	if len(threads) == 0 {
		_ = os.Remove(path)
		return
	}
	self, _ := proc.Self()
	data, _ := json.Marshal(handover{handoverVersion, self, thisClient(), clientName, w.config.Project, threads}) // it is plain data
	_ = store.WriteFile(path, data)                                                                               // without it, a restart only loses the wake-up
}

// TakeOver continues what earlier servers of this client had promised. It works in the background.
func (w *Waker) TakeOver() {
	// The server before this one may take a moment to exit.
	const patience = 5 * time.Second
	go func() {
		for began := time.Now(); !w.config.ReadOnly && w.takeOverOnce() && time.Since(began) < patience; {
			if clock.Sleep(w.life, 200*time.Millisecond) != nil {
				return
			}
		}
	}()
}

// takeOverOnce reports whether another server of this client still runs.
func (w *Waker) takeOverOnce() (othersRun bool) {
	files, _ := os.ReadDir(w.handoverFolder())
	for _, file := range files {
		var h handover
		path := filepath.Join(w.handoverFolder(), file.Name())
		data, _ := os.ReadFile(path)
		switch {
		case json.Unmarshal(data, &h) != nil || h.Version != handoverVersion || h.Server.PID == os.Getpid():
		case !h.Client.Alive():
			_ = os.Remove(path)
		case h.Client != thisClient() || h.Project != w.config.Project:
		case h.Server.Alive():
			othersRun = true
		case os.Remove(path) == nil: // only one server gets it
			w.adopt(h)
		}
	}
	return othersRun
}

func (w *Waker) adopt(h handover) {
	w.started.Do(func() { w.start(h.ClientName) })
	for id, thread := range h.Threads {
		if task, err := w.tasks.Find(id); err == nil {
			task.Track(thread)
		}
	}
	w.saveHandover(h.ClientName)
}
