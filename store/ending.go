package store

import (
	"errors"
	"os"
)

// Ending holds the files that a task's end needs. Creating a file takes longer than
// anything else between a command's exit and its reply, so it is done while the command runs.
type Ending struct {
	task Task
	// draft becomes the result. It is nil before Prepare, and if the disk refused it.
	draft *os.File
}

// NewEnding is for the task's runner. It creates nothing.
func (t Task) NewEnding() *Ending { return &Ending{task: t} }

// Prepare creates the files, once the task has its folder.
func (e *Ending) Prepare() {
	if position, err := e.task.openInFolder("position"); err == nil {
		position.Close()
	}
	e.draft, _ = e.task.openInFolder("result.draft")
}

// Finish is [Task.Finish].
func (e *Ending) Finish(result Result) error {
	if e.draft == nil {
		return e.task.Finish(result)
	}
	data, err := encode(result)
	if err == nil {
		_, err = e.draft.Write(data)
	}
	if errors.Join(err, e.draft.Close()) == nil && e.task.enter(Unrecorded) == nil && os.Rename(e.draft.Name(), e.task.path("result.json")) == nil {
		return nil
	}
	// The disk is full, or the folder has been deleted meanwhile.
	_ = os.Remove(e.draft.Name())
	return e.task.Finish(result)
}
