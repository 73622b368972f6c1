package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"time"
)

// format is how one agent keeps its conversations.
type format struct {
	// recordsEnd says that a finished turn always has a record of its end.
	recordsEnd bool
	// moved, if set, finds a conversation whose file is no longer where it was.
	moved func(s site, id string) []file
	// home returns the agent's data folder, given its environment.
	home func(getenv func(string) string) string
	// find returns the conversations that may be this agent's.
	find func(s site) []file
	// parse turns one line into an event. Most lines give the zero event.
	parse func(line []byte) event
	// export is set if conversations are not in append-only files. It returns the
	// lines for parse, of the messages since a time.
	export func(f file, since time.Time) []byte
}

var formats = map[string]format{}

func register(name string, f format) { formats[name] = f }

// homeIn returns a home function for a folder in HOME that a variable can move.
func homeIn(folder, variable string) func(func(string) string) string {
	return func(getenv func(string) string) string {
		return cmp.Or(getenv(variable), filepath.Join(getenv("HOME"), folder))
	}
}

type eventKind int

const (
	nothing eventKind = iota
	// prompted is a message to the model.
	prompted
	// spoke is text from the model. It is the answer unless more follows.
	spoke
	// acted is a tool call, or any other sign that the turn goes on.
	acted
	// began starts a new turn, in a format that records that apart from the prompt.
	began
	// ended ends the turn with an outcome.
	ended
	// damaged is a line that cannot be read.
	damaged
)

// event is what one line of any format means for a turn.
type event struct {
	kind eventKind
	at   time.Time
	// text is the prompt, the answer or the error.
	text string
	// joins says that a prompt enters the running turn. batched says that it does
	// so if it directly follows another prompt.
	joins, batched bool
	// message is the id of the message that spoken text is a part of. cutOff says
	// that the next message continues it.
	message string
	cutOff  bool
	outcome Outcome
	// final says that nothing can follow in this turn.
	final bool
}

// decode reads a line, and reports whether it is JSON. A field of an unexpected
// type is left empty.
func decode(line []byte, record any) bool {
	_, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(line, record))
	return !broken
}

// timestamp is a time in RFC 3339. Anything else reads as zero.
type timestamp struct{ time.Time }

func (t *timestamp) UnmarshalJSON(data []byte) error {
	_ = t.Time.UnmarshalJSON(data)
	return nil
}

// content is a message's body: a string, or a list of blocks.
type content []block

type block struct {
	Type, Text string
	Thought    bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
	} else {
		_ = json.Unmarshal(data, (*[]block)(c))
	}
	return nil
}

// text joins the blocks of text, and leaves out thoughts, tool calls and images.
func (c content) text(separator string) string {
	var texts []string
	for _, b := range c {
		if b.Text != "" && !b.Thought && (b.Type == "" || b.Type == "text") {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, separator)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
