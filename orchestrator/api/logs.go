package api

import (
	"io"
	"time"

	"cuemux/prompts"
	"cuemux/store"
)

// Scope says which tasks a list has.
type Scope int

const (
	// Unread is the project's live tasks, and those with a result that no reply has returned.
	Unread Scope = iota
	// Recent is the latest finished tasks and the live ones, of one project.
	Recent
	// RecentEverywhere is the same for every project.
	RecentEverywhere
	// Kept is every task of every project.
	Kept
)

// ListTasks lists tasks, oldest first, and marks nothing as read.
type ListTasks struct {
	reads[TaskList]
	Scope Scope
	// Project, for Recent, is the machine's own if empty.
	Project string
	// MostFinished, unless 0, leaves out all but so many of the newest finished tasks.
	MostFinished int
	// Reach, unless 0, lists the tasks around the time Near instead of the recent ones: up to Reach
	// that started before it, and as many after. That reads every kept task.
	Reach int       `json:",omitempty"`
	Near  time.Time `json:",omitzero"`
}

// RecentTasks returns the request for a project's recent tasks, or with "" for every project's.
func RecentTasks(project string) *ListTasks {
	if project == "" {
		return &ListTasks{Scope: RecentEverywhere}
	}
	return &ListTasks{Scope: Recent, Project: project}
}

// TaskList is some tasks of one machine.
type TaskList struct {
	// Project is the one that the list is about.
	Project string
	Tasks   []Summary
	// Omitted counts the finished tasks that were left out.
	Omitted int
}

// Summary is a task in a list.
type Summary struct {
	ID      Ref
	Project string
	// Command is the start of the command on one line, without its secrets.
	Command, Description string
	State                store.State
	Started              time.Time
	Elapsed              time.Duration
	OutputBytes          int64
	// Result is nil while the shell runs.
	Result  *store.Result
	Waiting prompts.Waiting
	// Live means that the shell or its Children still run. Only then is Pane set.
	Live     bool
	Children []string
	Pane     Ref

	// Elsewhere means that another machine, which shares the state folder, runs it.
	Elsewhere bool
}

// Page is a part of a log to read.
type Page struct {
	// From is the first line, from 1, or counted from the end when negative.
	From int64
	// Offset is how many bytes of that line to skip.
	Offset int64
	Lines  int
	// Grep keeps only the lines that match, and Context lines round each.
	Grep    string
	Context int
}

// ReadLog returns numbered lines of a task's log, and a last line that says where
// they stand. It never moves the position of polls.
type ReadLog struct {
	reads[string]
	OnTask
	Page
}

// Tail says which part of a log to copy.
type Tail struct {
	// Lines is how many of the last lines to start with, or if negative, all.
	Lines int64
	// Follow goes on until nothing of the task runs.
	Follow bool
}

// CopyLog writes a task's clean output to a writer as it comes. A host's bytes are
// copied as they are, so filter them before they reach a terminal.
type CopyLog struct {
	reads[struct{}]
	OnTask
	Tail
	To io.Writer `json:"-"`
}

// GlanceAtTask returns the end of a task's output, or a full-screen program's screen.
type GlanceAtTask struct {
	reads[string]
	OnTask
}
