package hosts

import (
	"encoding/json"
	"io"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/events"
	"cuemux/orchestrator/notify/notice"
	"cuemux/panes/proc"
)

// protocol is the version of the link's messages, and of the saved journal. A
// message is one line of JSON. The near side sends a hello and then requests, and
// the far side sends responses.
const protocol = 2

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
	peer
}

// peer is what the far side knows of the near side.
type peer struct {
	// Host is the near side's name for this machine.
	Host   string        `json:"host"`
	Origin proc.Identity `json:"origin"`
	// Machine is the near side's [store.ThisMachine].
	Machine string `json:"machine"`
	// The others are the near server's flags.
	Preset   config.Preset `json:"preset,omitempty"`
	MaxWait  time.Duration `json:"max_wait,omitempty"`
	ReadOnly bool          `json:"read_only,omitempty"`
}

type welcome struct {
	// Journal is the id of the far side's journal, and Program its binary's path.
	Journal string `json:"journal"`
	Program string `json:"program"`
	Project string `json:"project"`
	// Others holds the near process of each other client from the same machine that has a journal here.
	Others map[string]proc.Identity `json:"others,omitempty"`
}

type operation string

const (
	opCall operation = "call"
	// opCancel ends a call early. That one still gets its response.
	opCancel operation = "cancel"
	// opUndo gives up a call whose reply never arrived, and asks what became of it.
	opUndo operation = "undo"
	// opFollow names the subjects that earlier links followed.
	opFollow operation = "follow"
	// opAbandon gives up the unconfirmed calls of clients whose process has ended.
	opAbandon operation = "abandon"
	// opConfirm carries only Received.
	opConfirm operation = "confirm"
	// opBye ends a link that will not be resumed.
	opBye operation = "bye"
)

type request struct {
	Op  operation `json:"op"`
	Key uint64    `json:"key,omitempty"`
	// Undo is the key of the call to give up.
	Undo uint64 `json:"undo,omitempty"`
	// Journal is set if the call was sent before, to the far side with that journal.
	Journal   string             `json:"journal,omitempty"`
	Call      *wireCall          `json:"call,omitempty"`
	Subjects  map[string]subject `json:"subjects,omitempty"`
	Abandoned []string           `json:"abandoned,omitempty"`
	// Received lists the calls whose replies have arrived and can be forgotten.
	Received []uint64 `json:"received,omitempty"`
}

// response answers the request with its key. An empty one is a heartbeat.
type response struct {
	Key uint64 `json:"key,omitempty"`
	// Welcome or Error answers the hello.
	Welcome *welcome `json:"welcome,omitempty"`
	Error   string   `json:"error,omitempty"`

	Outcome outcome    `json:"outcome,omitempty"`
	Result  wireResult `json:"result,omitzero"`
	// Replayed means that the result is from the journal.
	Replayed bool `json:"replayed,omitempty"`
	// TaskStarted means that the call's new task exists, whatever the outcome.
	TaskStarted bool `json:"task_started,omitempty"`
	// Open and Done divide the request's tasks by whether they are still to be followed.
	Open []string `json:"open,omitempty"`
	Done []string `json:"done,omitempty"`

	Event  *events.Event  `json:"event,omitempty"`
	Notice *notice.Notice `json:"notice,omitempty"`
	// Reported holds earlier events of which this result tells the client.
	Reported []events.Event `json:"reported,omitempty"`

	// Chunk is a part of a call's output; more responses follow.
	Chunk []byte `json:"chunk,omitempty"`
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

// wireCall is a request on its way to a host, with ids and targets as the host knows them.
type wireCall struct {
	Call api.Call `json:"call"`
	// Kind is as for [api.Decode].
	Kind    string          `json:"kind,omitempty"`
	Request json.RawMessage `json:"request,omitempty"`
	// Decided holds the person's answers so far. It is nil if nobody can be asked.
	Decided map[string]api.Decision `json:"decided"`

	// request is Request, decoded.
	request api.Request
	// interrupt, once closed, cancels the call on the host. Unlike a cancelled
	// context, it still yields the result of a call that had just finished.
	interrupt <-chan struct{}
}

// acts reports whether the call must not be carried out twice.
func (c *wireCall) acts() bool { return c.request != nil && c.request.Effect() != api.Reads }

// output returns the writer of a request that streams, or nil.
func (c *wireCall) output() io.Writer {
	if log, streams := c.request.(*api.CopyLog); streams {
		return log.To
	}
	return nil
}

// wireResult is an [api.Result] on its way back.
type wireResult struct {
	Value json.RawMessage `json:"value,omitempty"`
	Notes []string        `json:"notes,omitempty"`
	// Error is the request's, with its next step in the caller's words.
	Error string `json:"error,omitempty"`
	// Question is what the person must answer before the call can be repeated.
	Question string `json:"question,omitempty"`
}
