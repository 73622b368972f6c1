package rules

import (
	"errors"
	"strings"
	"unicode/utf8"

	"cuemux/prompts"
	"cuemux/prompts/lazy"
)

// Reader says what will read typed text.
type Reader int

const (
	// MaybeShell is a busy terminal, a script or a relay such as ssh. Rules apply,
	// but text that cannot be parsed is not asked about.
	MaybeShell Reader = iota
	// Shell is an interactive shell.
	Shell
	// OtherProgram is a REPL, an editor or an agent. Rules apply only to its
	// shell escapes, such as "!ls".
	OtherProgram
)

// Typed is one call's input for a terminal.
type Typed struct {
	// Text comes first, and then the bytes of each of Keys.
	Text   string
	Keys   []string
	Reader Reader
	// Line is the screen's line up to the cursor, prompt included, and Rest what follows.
	Line, Rest string
	// Dir and Definitions are as in [Script].
	Dir         string
	Definitions []string
}

// Draft is what earlier calls have typed into a terminal, and has not run yet.
type Draft struct {
	// open holds the entered lines of an unfinished construct, and line the current line.
	open, line string
	// edited means that a key such as Up or Tab has changed the line, so that only
	// the screen tells what it holds.
	edited bool
}

// ErrUnseenLine means that one call would both edit a shell's line and enter it.
var ErrUnseenLine = errors.New("the rules cannot be checked on a line that keys such as Up or Tab change in the same call as Enter; press Enter in a call of its own")

// Check returns the verdict on what the input would run, and the draft after it.
func (d Draft) Check(typed Typed, sets ...Set) (Draft, Verdict, error) {
	own, _ := Draft{}.enter(typed)
	joined, next := d.enter(typed)
	strict := newJudge(sets, "").strict
	switch {
	case joined.text == "":
		return next, Verdict{}, nil
	case own.edited && typed.Reader == Shell && strict:
		return d, Verdict{}, ErrUnseenLine
	}
	check := func(text string) Verdict {
		if typed.Reader == OtherProgram {
			text = shellEscapes(text)
		}
		return Check(Script{Text: text, Dir: typed.Dir, Definitions: typed.Definitions}, sets...)
	}
	whole := check(d.open + joined.text)
	whole.Incomplete = whole.Incomplete || strings.HasSuffix(joined.text, "\\\n")
	if whole.Incomplete && typed.Reader != OtherProgram && len(d.open)+len(joined.text) < maxScript {
		next.open += d.open + joined.text
	}
	verdict := whole.matchOnly()
	if typed.Reader == Shell && !whole.Incomplete {
		verdict = whole
	}
	// A person or another server may have changed the line, so this call's text is also checked
	// without the draft.
	if d != (Draft{}) {
		verdict = stricter(verdict, check(own.text).matchOnly())
	}
	if typed.Reader != OtherProgram && !own.cleared {
		verdict = stricter(verdict, d.checkScreen(typed, own.text, check))
	}
	if typed.Reader == Shell && strict && historyReference().MatchString(joined.text) {
		verdict = stricter(verdict, Verdict{Decision: Ask, Unparsed: "it takes a command from the shell's history"})
	}
	return next, verdict, nil
}

var historyReference = lazy.Regexp(`(?m)^\s*(![-\w?!]|\^\S|(r|fc|fc -s.*)\s*$)|\s!!`)

// entry is the lines that input enters, each with its newline.
type entry struct {
	text string
	// edited says that a key changed one of them in an unknown way, and cleared
	// that a key erased what the line held before.
	edited, cleared bool
}

// enter plays input on the draft, as a line editor would.
func (d Draft) enter(typed Typed) (entered entry, next Draft) {
	var text strings.Builder
	line, edited := []byte(d.line), d.edited
	press := func(key string) {
		switch key {
		case "\x04": // end of file, at which a shell on a pipe runs what it has
			if len(line) == 0 {
				return
			}
			fallthrough
		case "\r", "\n", "\x0f", "\x1b\r":
			text.Write(append(line, '\n'))
			entered.edited = entered.edited || edited
			line, edited = line[:0], false
		case "\x03", "\x15":
			entered.cleared = entered.cleared || text.Len() == 0 && !edited
			line, edited = line[:0], edited && key != "\x03"
		case "\b", "\x7f":
			_, size := utf8.DecodeLastRune(line)
			line, edited = line[:len(line)-size], edited || size == 0
		default:
			if key[0] < ' ' {
				edited = true
			} else {
				line = append(line, key...)
			}
		}
	}
	for i := range len(typed.Text) {
		if typed.Text[i] == '\t' { // indentation, not completion
			line = append(line, '\t')
		} else {
			press(typed.Text[i : i+1])
		}
	}
	for _, key := range typed.Keys {
		press(key)
	}
	entered.text, next = text.String(), Draft{line: string(line[:min(len(line), maxScript+1)]), edited: edited}
	if interrupted := strings.Contains(typed.Text+strings.Join(typed.Keys, ""), "\x03"); entered.text == "" && !interrupted {
		next.open = d.open
	}
	return entered, next
}

// checkScreen judges what the screen's line holds already, followed by text.
// Where the prompt ends is a guess: after a prompt sign, or else after any space.
// A match on the second guess is only asked about.
func (d Draft) checkScreen(typed Typed, text string, check func(string) Verdict) (verdict Verdict) {
	const mostGuesses = 64
	first, _, _ := strings.Cut(text, "\n")
	line, rest := typed.Line, ""
	unexplained := d.edited || d.line == "" && first == ""
	if unexplained { // otherwise the rest is a suggestion, which Return does not take
		rest, _, _ = strings.Cut(typed.Rest, "   ") // a prompt on the right follows a gap
	}
	words := strings.SplitAfterN(line+rest, " ", mostGuesses)
	for i, word := range words[:max(0, len(words)-1)] {
		shown := strings.Join(words[i+1:], "")
		afterSign := prompts.EndsInPromptSign(word)
		if strings.TrimSpace(shown) == "" || !afterSign && !unexplained {
			continue
		}
		guess := check(shown + first).matchOnly()
		if guess.Decision == Deny && !afterSign {
			guess.Decision = Ask
		}
		verdict = stricter(verdict, guess)
	}
	return verdict
}

// shellEscape matches the lines that IPython, psql, sqlite3, gdb, vim and coding agents hand to a shell.
var shellEscape = lazy.Regexp(`(?m)^\s*(?:[\\:]?!+|\.shell |\.system |shell )(.*)`)

func shellEscapes(text string) string {
	var commands strings.Builder
	for _, match := range shellEscape().FindAllStringSubmatch(text, -1) {
		commands.WriteString(match[1] + "\n")
	}
	return commands.String()
}
