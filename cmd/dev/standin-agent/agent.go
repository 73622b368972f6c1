package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	// burst is how soon after text a Return still counts as part of it.
	burst      = 60 * time.Millisecond
	permission = "Do you want to proceed?"
	apiError   = "API Error: "
)

type agent struct {
	options
	look    look
	events  *json.Encoder
	answers chan answer
	journal *journal

	unread   string
	draft    string
	typedAt  time.Time
	question string
	queue    []string
	// turn counts the messages, and working says that the last is not answered.
	turn          int
	working, quit bool
	// message began the turn.
	message string
	// waking is set while the turn does not show yet.
	waking <-chan time.Time

	// transcript has printed lines on the screen; the cursor is rise rows below them.
	transcript    []string
	printed, rise int
}

type answer struct {
	turn int
	text string
}

func (a *agent) record(event, text string) {
	_ = a.events.Encode(map[string]string{"event": event, "text": text})
}

func (a *agent) receive(chunk []byte) {
	for a.unread += string(chunk); a.unread != ""; {
		if rest, pasting := strings.CutPrefix(a.unread, pasteStart); pasting {
			text, after, whole := strings.Cut(rest, pasteEnd)
			if !whole {
				return
			}
			a.unread = after
			a.add(a.beforePaste + text)
			if a.askOnPaste {
				a.question, a.askOnPaste = permission, false
			}
			continue
		}
		size := 1
		if len(a.unread) >= 3 && a.unread[0] == '\x1b' {
			size = 3 // an arrow
		}
		key := a.unread[:size]
		a.unread = a.unread[size:]
		a.press(key)
	}
}

func (a *agent) add(text string) {
	if a.question == "" {
		a.draft, a.typedAt = a.draft+text, time.Now()
	}
}

func (a *agent) press(key string) {
	if key < " " || key == "\x7f" {
		a.record("key", key)
	}
	words := strings.Split(a.draft, " ")
	switch {
	case a.question != "":
		a.decide(key)
	case key == "\r" && a.swallow > 0:
		a.swallow--
	case key == "\r" && (time.Since(a.typedAt) < burst || strings.HasSuffix(a.draft, `\`) || strings.HasPrefix(words[len(words)-1], "@")):
		a.draft += "\n"
	case key == "\r", key == "\t" && a.look.tabQueues && a.working:
		a.submit(key == "\t" || !a.look.tabQueues)
	case key == "\x1b" || key == "\x03":
		a.interrupt()
	case key == "\x7f":
		a.draft = a.draft[:max(0, len(a.draft)-1)]
	case key == "\x15": // Ctrl-U takes a line, or else a line break
		a.draft = a.draft[:min(strings.LastIndexByte(a.draft, '\n')+1, max(0, len(a.draft)-1))]
	case key[0] != '\x1b':
		a.add(key)
	}
}

func (a *agent) decide(key string) {
	verdict, decided := map[string]string{"\r": "approved", "1": "approved", "2": "denied", "\x1b": "denied"}[key]
	if !decided {
		return
	}
	a.record(verdict, a.question)
	a.question = ""
	if a.working {
		a.conclude(answer{a.turn, "the command was " + verdict})
	}
}

func (a *agent) interrupt() {
	if !a.working {
		return
	}
	a.record("interrupted", "")
	a.working = false
	if strings.HasPrefix(a.message, "early") {
		a.draft = a.message
		return
	}
	a.journal.interrupted()
	a.say("", a.look.interrupted)
}

func (a *agent) submit(queues bool) {
	text := a.draft
	a.draft = ""
	switch {
	case strings.TrimSpace(text) == "":
	case strings.HasPrefix(text, "!"):
		a.record("shell", text[1:])
	case text == "/quit":
		a.quit = true
	case text == "/clear" && a.journal != nil:
		a.journal.start("")
		a.turn = 0
	case a.working && queues:
		a.queue = append(a.queue, text)
	default:
		a.interrupt()
		a.begin(text)
	}
}

func (a *agent) begin(text string) {
	a.record("message", text)
	a.say(a.look.prompt, text)
	a.journal.prompted(text)
	a.turn, a.message = a.turn+1, text
	a.working = true
	if a.look.wakesSlowly {
		a.waking = time.After(500 * time.Millisecond)
	}
	switch verb, rest, _ := strings.Cut(text, " "); verb {
	case "ask":
		a.question = permission
	case "ask-to":
		a.question = "Do you want to " + rest + "?"
	case "early":
	default:
		go func(turn int) { a.answers <- answer{turn, think(turn, verb, rest)} }(a.turn)
	}
}

func think(turn int, verb, rest string) string {
	switch verb {
	case "say":
		text, _ := strconv.Unquote(`"` + rest + `"`)
		return text
	case "fail":
		return apiError + rest
	case "hold", "retry":
		for _, err := os.Stat(rest); err != nil; _, err = os.Stat(rest) {
			time.Sleep(10 * time.Millisecond)
		}
	case "run":
		out, _ := exec.Command("sh", "-c", rest).CombinedOutput()
		return "ran\n" + strings.TrimSpace(string(out))
	case "lines":
		count, _ := strconv.Atoi(rest)
		lines := make([]string, count)
		for i := range lines {
			lines[i] = fmt.Sprintf("line %d of answer %d", i+1, turn)
		}
		return strings.Join(lines, "\n")
	}
	return fmt.Sprintf("answer %d", turn)
}

func (a *agent) conclude(done answer) {
	if done.turn != a.turn || !a.working {
		return
	}
	if strings.HasPrefix(done.text, apiError) {
		a.journal.failed(done.text)
		a.say(a.look.failure, done.text)
	} else {
		a.journal.answered(done.text)
		a.say(a.look.bullet, strings.ReplaceAll(done.text, "__", "")) // as Markdown is rendered
		a.transcript = append(a.transcript, a.look.summary, "")
	}
	a.working = false
	if len(a.queue) > 0 {
		next := a.queue[0]
		a.queue = a.queue[1:]
		a.begin(next)
	}
}
