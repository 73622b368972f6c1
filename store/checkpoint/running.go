package checkpoint

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"os"
	"sync"
	"syscall"
	"time"

	"cuemux/store"
)

// Usage holds counters of a command's processes. Only whether they change matters. The zero value
// means unknown.
type Usage struct {
	// Work changes whenever one of them runs, and Writes when one writes to a
	// disk, starts or ends.
	Work, Writes uint64
}

// sample is a command's usage at one moment, in Unix nanoseconds.
type sample struct {
	At int64
	Usage
}

const runningVersion = 1

// running is a command that may be writing in a project. Its file has this as one
// line of JSON, and then its samples, which any process may add to.
type running struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// PID is the process that the command runs below.
	PID     int   `json:"pid"`
	Started int64 `json:"started"`
	Request

	samples []sample
	// dead means that the process which held the recording has died.
	dead bool
}

func (p *project) enter(ctx context.Context, id string, request Request) (*os.File, error) {
	line, err := json.Marshal(running{Version: runningVersion, ID: id, PID: os.Getpid(), Started: time.Now().UnixNano(), Request: request})
	if err != nil {
		return nil, err
	}
	entry, err := store.OpenLocked(ctx, p.path("running", id), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	if _, err := entry.Write(append(line, '\n')); err != nil {
		_ = os.Remove(entry.Name())
		store.CloseLocked(entry)
		return nil, err
	}
	return entry, nil
}

func readRunning(path string) (*running, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	command := &running{dead: syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil}
	var data bytes.Buffer
	if _, err := data.ReadFrom(f); err != nil {
		return nil, err
	}
	line, samples, _ := bytes.Cut(data.Bytes(), []byte("\n"))
	if err := json.Unmarshal(line, command); command.Version > runningVersion {
		return nil, store.ErrNewer
	} else if err != nil {
		return command, err
	}
	// Only the time since the last scan matters, and the early samples are fewer than this.
	const most = 128
	size := binary.Size(sample{})
	count := len(samples) / size
	command.samples = make([]sample, min(count, most))
	_, err = binary.Decode(samples[(count-len(command.samples))*size:], le, command.samples)
	return command, err
}

// running returns the commands that have run since the last scan, each with a new sample.
func (p *project) running() (commands []*running) {
	for _, id := range names(p.path("running")) {
		path := p.path("running", id)
		command, err := readRunning(path)
		if err != nil {
			if command != nil && command.dead {
				_ = os.Remove(path)
			}
			continue
		}
		commands = append(commands, command)
		if command.dead {
			continue
		}
		if f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			command.samples = append(command.samples, p.sample(f, command.PID))
			f.Close()
		}
	}
	return commands
}

func (p *project) sample(entry *os.File, pid int) sample {
	taken := sample{At: time.Now().UnixNano()}
	if p.Meter != nil {
		taken.Usage = p.Meter(pid)
	}
	_ = binary.Write(entry, le, taken)
	return taken
}

// sampleEarly samples this process's command during its first [soleWriterFor], to learn when it
// sleeps. After that only scans sample it, so an idle command costs nothing.
func (p *project) sampleEarly(entry *os.File) (stop func()) {
	ctx, cancel := context.WithTimeout(context.Background(), soleWriterFor)
	began := time.Now()
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(50*time.Millisecond, time.Since(began)/10)):
				p.sample(entry, os.Getpid())
			}
		}
	})
	return func() {
		cancel()
		sampler.Wait()
	}
}
