package hosts

import (
	"encoding/json"
	"time"

	"cuemux/cmd/cuemux/internal/notice"
	"cuemux/orchestrator"
	"cuemux/panes/proc"
)

// protocol is the version of the link's messages, and of the saved journal. A
// message is one line of JSON. The near side sends a hello and then requests, and
// the far side sends responses.
const protocol = 1

type hello struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	// Client is the same for all links from one near process to one host.
	Client string `json:"client"`
	Dir    string `json:"dir,omitempty"`
	// Heartbeat is the longest gap between two responses.
	Heartbeat time.Duration `json:"heartbeat"`
	// Events asks for events and notices.
	Events bool `json:"events,omitempty"`
	Peer
}

// Peer is what the far side knows of the near side.
type Peer struct {
	// Host is the near side's name for this machine.
	Host   string        `json:"host"`
	Origin proc.Identity `json:"origin"`
	// The others are the near server's flags.
	Groups   []string            `json:"groups,omitempty"`
	Preset   orchestrator.Preset `json:"preset,omitempty"`
	MaxWait  time.Duration       `json:"max_wait,omitempty"`
	ReadOnly bool                `json:"read_only,omitempty"`
}

type welcome struct {
	// Journal is the id of the far side's journal, and Program its binary's path.
	Journal string `json:"journal"`
	Program string `json:"program"`
	Project string `json:"project"`
}

type operation string

const (
	opCall operation = "call"
	// opCancel ends a call or query early. That one still gets its response.
	opCancel operation = "cancel"
	// opUndo gives up a call whose reply never arrived, and asks what became of it.
	opUndo  operation = "undo"
	opQuery operation = "query"
	// opFollow names the subjects that earlier links followed.
	opFollow operation = "follow"
	// opBye ends a link that will not be resumed.
	opBye operation = "bye"
)

type request struct {
	Op  operation `json:"op"`
	Key uint64    `json:"key,omitempty"`
	// Undo is the key of the call to give up.
	Undo uint64 `json:"undo,omitempty"`
	// Journal is set if the call was sent before, to the far side with that journal.
	Journal  string             `json:"journal,omitempty"`
	Call     *Call              `json:"call,omitempty"`
	Query    *query             `json:"query,omitempty"`
	Subjects map[string]subject `json:"subjects,omitempty"`
	// Received lists the calls whose replies have arrived and can be forgotten.
	Received []uint64 `json:"received,omitempty"`
}

// response answers the request with its key. An empty one is a heartbeat.
type response struct {
	Key uint64 `json:"key,omitempty"`
	// Welcome or Error answers the hello.
	Welcome *welcome `json:"welcome,omitempty"`
	Error   string   `json:"error,omitempty"`

	Outcome outcome `json:"outcome,omitempty"`
	Result  Result  `json:"result,omitzero"`
	// Replayed means that the result is from the journal.
	Replayed bool `json:"replayed,omitempty"`
	// TaskStarted means that the call's new task exists, whatever the outcome.
	TaskStarted bool `json:"task_started,omitempty"`
	// Open and Done divide the request's tasks by whether they are still to be followed.
	Open []string `json:"open,omitempty"`
	Done []string `json:"done,omitempty"`

	Event  *orchestrator.Event `json:"event,omitempty"`
	Notice *notice.Notice      `json:"notice,omitempty"`
	// Reported holds earlier events of which this result tells the client.
	Reported []orchestrator.Event `json:"reported,omitempty"`

	// Chunk is a part of a query's output; more responses follow.
	Chunk []byte          `json:"chunk,omitempty"`
	Data  json.RawMessage `json:"data,omitempty"`
}

// outcome is what became of a call.
type outcome string

const (
	finished outcome = "finished"
	// neverArrived is certain: the far process that the call was sent to has ended.
	neverArrived outcome = "never arrived"
	// interrupted means that it was cancelled, and keeps whatever effects it had.
	interrupted outcome = "interrupted"
	// forgotten means that the far process died without saving its journal.
	forgotten outcome = "forgotten"
)

// Call is a call of a tool, with ids and targets as the host knows them.
type Call struct {
	Tool string         `json:"tool"`
	Args map[string]any `json:"args,omitempty"`
	// Acts is set for a call that must not be carried out twice.
	Acts bool `json:"acts,omitempty"`
	// NewTask is the id for the task that the call starts.
	NewTask string `json:"new_task,omitempty"`
	// Addresses holds the tasks and terminals that the call names. The reply may
	// use up their unread output.
	Addresses []string `json:"addresses,omitempty"`
	// Policy holds the near side's rules and sandbox settings.
	Policy json.RawMessage `json:"policy,omitempty"`
	// Client, Thread and Wakes are as in [orchestrator.Caller].
	Client string `json:"client,omitempty"`
	Thread string `json:"thread,omitempty"`
	Wakes  bool   `json:"wakes,omitempty"`
	// Decided holds the person's answers so far. It is nil if nobody can be asked.
	Decided map[string]orchestrator.Decision `json:"decided"`

	// KeepReply is set if the reply cannot be had again, so that a lost one is
	// passed on with the host's next reply.
	KeepReply bool `json:"-"`
	// Interrupt, once closed, cancels the call on the host. Unlike a cancelled
	// context, it still yields the result of a call that had just finished.
	Interrupt <-chan struct{} `json:"-"`
}

// Result is a tool's reply.
type Result struct {
	Blocks []string `json:"blocks,omitempty"`
	Failed bool     `json:"failed,omitempty"`
	// Stale means that every task of a poll had its end reported before the call.
	Stale bool `json:"stale,omitempty"`
	// Question is what the person must answer before the call can be repeated.
	Question string `json:"question,omitempty"`
	// Notes say what a dropped link did to this call or to earlier ones.
	Notes []string `json:"notes,omitempty"`
}
