// Command standin-agent plays a coding agent in tests. Started under the name
// claude, codex or gemini, it draws that agent's screen and has its habits:
//
//   - a Return that comes with a text, or right after it, only adds a line;
//   - so does one after a final backslash or @name;
//   - a long paste is collapsed, and a leading "!" runs a shell command unasked;
//   - at a question, Return or "1" approves, whatever was typed before;
//   - a message sent during a turn is queued, but Codex queues only on Tab, and
//     drops the turn on Return;
//   - Codex looks idle for a moment after it has taken a message;
//   - it will not start inside another agent.
//
// A message's first word says how it is answered:
//
//	hold FILE   work until FILE exists
//	ask         ask for permission first
//	ask-to VERB ask for permission to do that
//	lines N     answer with N lines
//	run SCRIPT  answer with what the shell script prints
//	say TEXT    answer with the text, in which Go's escapes apply
//	fail TEXT   end the turn with an API error
//	retry FILE  retry a failed request until FILE exists
//	early       work until Escape, which puts the message back in the input box
//	/clear      start a new conversation
//	/quit       exit
//
// Any other gets "answer N", N counting from 1. All that it receives and does
// goes to the file named by --log, one JSON object a line. With --transcript it
// also keeps the agent's own transcript in HOME, and resumes a conversation whose
// id is among its arguments.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"
)

type options struct {
	log, suggestion, beforePaste string
	swallow                      int
	trust, askOnPaste            bool
	keepsTranscript, noDaemon    bool
}

func main() {
	var o options
	pflag.StringVar(&o.log, "log", os.DevNull, "the file to add events to")
	pflag.StringVar(&o.suggestion, "suggest", "", "a dim suggestion for the empty input box")
	pflag.StringVar(&o.beforePaste, "before-paste", "", "what a person types just before a paste arrives")
	pflag.IntVar(&o.swallow, "swallow", 0, "how many Returns to ignore")
	pflag.BoolVar(&o.trust, "trust", false, "show the input box, and then ask whether to trust the folder")
	pflag.BoolVar(&o.askOnPaste, "ask-on-paste", false, "ask for permission as soon as a paste arrives")
	pflag.BoolVar(&o.keepsTranscript, "transcript", false, "keep a transcript as the agent does")
	pflag.BoolVar(&o.noDaemon, "no-daemon", false, "hold the transcript open, as Codex then does")
	pflag.CommandLine.ParseErrorsAllowlist.UnknownFlags = true // such as --resume
	pflag.Parse()
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(o options) error {
	if os.Getenv("CLAUDECODE") != "" {
		return fmt.Errorf("%s cannot be launched inside another agent", os.Args[0])
	}
	log, err := os.OpenFile(o.log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	modes, err := term.MakeRaw(0)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(0, modes) }()
	a := &agent{options: o, look: lookOf(filepath.Base(os.Args[0])), events: json.NewEncoder(log), answers: make(chan answer)}
	if o.keepsTranscript {
		if a.journal, a.turn, err = openJournal(filepath.Base(os.Args[0]), o.noDaemon, os.Args[1:]); err != nil {
			return err
		}
	}
	input := make(chan []byte)
	go func() {
		defer close(input)
		for {
			chunk := make([]byte, 64<<10)
			n, err := os.Stdin.Read(chunk)
			if err != nil {
				return
			}
			input <- chunk[:n]
		}
	}()
	var trust <-chan time.Time
	if o.trust {
		trust = time.After(300 * time.Millisecond)
	}
	a.start()
	defer a.finish()
	for !a.quit {
		a.draw()
		select {
		case chunk, open := <-input:
			a.quit = !open
			a.receive(chunk)
		case done := <-a.answers:
			a.conclude(done)
		case <-a.waking:
			a.waking = nil
		case <-trust:
			a.question = "Trust this folder?"
		}
	}
	return nil
}
