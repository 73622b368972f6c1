package workers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/worktree"
	"cuemux/store"
)

// A merge has several steps, and a hook can make one long. If the server died between
// them, the person's checkout would stay half merged. So a process of its own makes
// the merge, and holds the repository's lock.

// MergeMode is the first argument of that process.
const MergeMode = "__merge"

// mergeVersion is that of an order. A server may be older than the binary on disk.
const mergeVersion = 1

type mergeOrder struct {
	Version  int
	Home     store.Home
	Worktree *worktree.Worktree
}

// mergeReport has a landing, a conflict or another failure.
type mergeReport struct {
	Landing  worktree.Landing
	Conflict *worktree.ConflictError
	Failure  string
}

// mergeApart goes on when its caller is cancelled, since half a merge must not stay.
func (ws *Workers) mergeApart(ctx context.Context, w *worktree.Worktree) (worktree.Landing, error) {
	order, _ := json.Marshal(mergeOrder{mergeVersion, ws.config.Home, w}) // it is plain data
	self, _ := os.Executable()
	process := exec.Command(self, MergeMode)
	var said bytes.Buffer
	process.Stdin, process.Stdout, process.Env = bytes.NewReader(order), &said, w.Environ
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// A call that is cancelled, or out of time, while another has the repository must merge nothing.
	if err := ws.inRepository(ctx, w.Repository, ctx.Err); err != nil {
		return worktree.Landing{}, err
	}
	if process.Start() != nil { // the binary has been removed
		return ws.mergeHere(context.WithoutCancel(ctx), w)
	}
	var report mergeReport
	switch ended := process.Wait(); {
	case json.Unmarshal(said.Bytes(), &report) != nil:
		return worktree.Landing{}, fmt.Errorf("%w (%v), so look at `git status` in %s", errMergeCutOff, ended, w.Repository) //nolint:errorlint // it may be nil
	case report.Conflict != nil:
		return worktree.Landing{}, report.Conflict
	case report.Failure != "":
		return worktree.Landing{}, errors.New(report.Failure)
	}
	return report.Landing, nil
}

var errMergeCutOff = errors.New("the process that made the merge was ended")

func (ws *Workers) mergeHere(ctx context.Context, w *worktree.Worktree) (landing worktree.Landing, err error) {
	err = ws.inRepository(ctx, w.Repository, func() (err error) {
		landing, err = w.Merge(ctx)
		return err
	})
	return landing, err
}

// ServeMerge is the work of the process: it reads an order, and writes a report.
func ServeMerge(ctx context.Context, in io.Reader, out io.Writer) error {
	var order mergeOrder
	if json.NewDecoder(in).Decode(&order) != nil || order.Version != mergeVersion || order.Worktree == nil {
		return json.NewEncoder(out).Encode(mergeReport{Failure: "cuemux has been upgraded since this server started; restart the agent"})
	}
	ws := &Workers{config: config.Config{Home: order.Home}}
	landing, err := ws.mergeHere(context.WithoutCancel(ctx), order.Worktree)
	report := mergeReport{Landing: landing}
	if err != nil {
		report.Failure = err.Error()
		report.Conflict, _ = errors.AsType[*worktree.ConflictError](err)
	}
	return json.NewEncoder(out).Encode(report)
}
