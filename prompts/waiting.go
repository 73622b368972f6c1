package prompts

import (
	"strings"
	"time"
)

// Waiting is what a program wants from a person.
type Waiting string

// What a program can wait for. Working means that it waits for nobody.
const (
	Working    Waiting = ""
	Input      Waiting = "input"
	Password   Waiting = "password"
	Confirm    Waiting = "confirm"
	REPL       Waiting = "repl"
	Pager      Waiting = "pager"
	Fullscreen Waiting = "fullscreen"
)

// Hint tells an agent in one line how to go on. It is empty for Working.
func (w Waiting) Hint() string {
	switch w {
	case Input:
		return "waiting for input: answer with zsh_send, or end the input with eof=true"
	case Password:
		return "waiting for a password: a person can attach and type it while you zsh_poll, or use zsh_send; it is not logged"
	case Approval:
		return "waiting for a person's approval, which no tool can give: they answer in its window (`cuemux attach`) while you zsh_poll"
	case Confirm:
		return "waiting for a confirmation: answer with zsh_send"
	case REPL:
		return "at a REPL prompt: use execute_command with this task id as pane, or zsh_send; eof=true leaves"
	case Pager:
		return `in a pager: zsh_send keys ["Space"] pages on and ["q"] leaves; zsh_poll screen=true shows it`
	case Fullscreen:
		return "in a full-screen program: zsh_poll screen=true shows it, zsh_send keys drives it"
	default:
		return ""
	}
}

// Activity is what the kernel says of a job and its input.
type Activity byte

// The activities, from the weakest sign of a wait to the strongest.
const (
	// Busy: no process is ready to take input.
	Busy Activity = iota
	// Untold: the kernel does not say.
	Untold
	// Listening: a process would take input, but also waits for a timer, a
	// socket or a child, as dev servers and relays such as ssh do.
	Listening
	// Reading: a process can go on only when input comes.
	Reading
)

// Evidence is all that is known of a job at one moment.
type Evidence struct {
	Activity Activity
	// Program is the name of the process that reads, or is the likeliest to.
	Program string
	// Raw (no line editing by the kernel) and NoEcho are the modes of the
	// terminal that it reads. A pipe has neither.
	Raw, NoEcho bool
	Display     Display
	// Script counts the reads in the script of a shell that reads a pipe, or,
	// where the kernel does not say, of one that is running no program.
	Script Reads
	// Stalled says that this shell has run no program for a while.
	Stalled bool
	// Quiet is the time since the last output or input.
	Quiet time.Duration
	// Watchers makes an idle program that offers keys, as a test watcher does,
	// count as waiting.
	Watchers bool
}

// The weaker the evidence, the longer the silence that must go with it.
const (
	atOnce  = 0
	settled = 15 * time.Millisecond  // a terminal has answered a query by now
	likely  = 50 * time.Millisecond  // a burst of output has ended
	unsure  = 400 * time.Millisecond // a short step of work has ended
	guessed = time.Second
	never   = time.Duration(1<<63 - 1)
)

// Judge decides whether a job waits for a person, and for what.
func Judge(e Evidence) Waiting {
	if e.Quiet < e.patience() {
		return Working
	}
	return e.Kind()
}

// patience is the silence after which the evidence means a wait.
func (e Evidence) patience() time.Duration {
	d := e.Display
	asks := e.atShellPrompt() || looksLikePrompt(d.Line) || e.Raw && isPagerLine(d.Line)
	switch {
	case e.Activity == Busy:
		return never
	case e.Activity == Reading && !e.Raw:
		return atOnce
	case e.Activity == Reading && (asks || e.fillsScreen()):
		return settled
	case e.Activity == Reading: // A program that queries the terminal reads like this.
		return likely
	case e.hidesLine() && d.Line != "" && !looksLikeProgress(d.Line), e.fillsScreen():
		return likely
	case d.HiddenCursor && endsInWizardStep(d.Tail):
		return likely
	case e.Watchers && e.Raw && offersKeys(d.Tail):
		return unsure
	case e.Activity == Listening && d.AltScreen: // vim, started without a terminal
		return unsure
	case asks && (e.Activity == Listening || e.Raw || offersChoice(d.Line) || namesSecret(d.Line)):
		return likely
	case asks, e.Raw && d.BracketedPaste && d.Mark != 'C', (e.Raw || e.Activity == Listening) && d.HiddenCursor && looksLikeMenu(d.Tail):
		return unsure
	case e.hidesLine() && d.Line == "" && e.Activity == Untold, e.Script.All > 0 && e.Stalled:
		return guessed
	default:
		return never
	}
}

// Kind is what the job wants, supposing that it waits.
func (e Evidence) Kind() Waiting {
	line := e.Display.Line
	switch {
	case e.hidesLine(), e.Raw && asksOnlyForSecrets(e.Program):
		return Password
	case e.Raw && (isPager(e.Program) || isPagerLine(line) && !isEditor(e.Program)):
		return Pager
	case e.fillsScreen():
		return Fullscreen
	case offersChoice(line):
		return Confirm
	case namesSecret(line) && !e.atShellPrompt():
		return Password
	case !e.Raw && e.Script.Silent > 0 && e.Script.Silent == e.Script.All:
		return Password
	case e.atShellPrompt(), looksLikeREPL(line), e.Raw && e.Display.BracketedPaste && IsShell(e.Program):
		return REPL
	case asksConsent(line):
		return Confirm
	case e.Display.AltScreen:
		return Fullscreen
	default:
		return Input
	}
}

// hidesLine reports whether the terminal reads a line without echo, as for getpass.
func (e Evidence) hidesLine() bool { return e.NoEcho && !e.Raw }

// fillsScreen reports whether the program is a full-screen one. That includes top and dialog,
// which draw on the main screen.
func (e Evidence) fillsScreen() bool {
	d := e.Display
	cursorInBox := strings.HasPrefix(strings.TrimLeft(d.Line, " "), "│")
	return e.Raw && (d.AltScreen || d.AppCursor && (d.HiddenCursor || cursorInBox))
}

func (e Evidence) atShellPrompt() bool { return e.Display.Mark == 'A' || e.Display.Mark == 'B' }

// IsQuestion reports whether the program is held up until it gets an answer. A
// REPL, a pager or an editor may be left open for any time.
func (w Waiting) IsQuestion() bool {
	return w == Input || w == Password || w == Confirm || w == Approval
}
