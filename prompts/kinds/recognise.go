package kinds

import (
	"path"
	"slices"
	"strings"

	"cuemux/prompts"
)

// Screen is a terminal's text around the cursor, with lines unwrapped.
type Screen struct {
	Above []string
	// Line is the cursor's line up to the cursor, and Rest what follows on it.
	Line, Rest string
	// Below is the text under the cursor's line, where that is known.
	Below string
	// Columns is the terminal's width, where that is known.
	Columns int
	// Dir is the working folder of the program in the terminal, where that is known.
	Dir string
	// Keypad says that the program has asked for application cursor keys.
	Keypad bool
	// OneLinePrompt says that the shell's prompt is known to have no upper lines.
	OneLinePrompt bool
}

// Sight is a snapshot of a terminal: its screen, foreground processes and modes.
type Sight struct {
	Screen
	// Programs holds the arguments of each foreground process, parents first.
	Programs [][]string
	// Reader is the one of them that reads, where the kernel tells.
	Reader   []string
	Activity prompts.Activity
	// Piped says that input comes from a pipe, which has no modes. Editing says that the
	// terminal's modes are those of a line editor.
	Piped, Raw, NoEcho, Editing bool
}

// State says whether a prompt may be typed at.
type State byte

// The states of a terminal.
const (
	// Absent: no prompt shows, or nothing reads behind it.
	Absent State = iota
	// Ready: the prompt's line is empty.
	Ready
	// Doubtful: the line looks empty, but only the line editor knows.
	Doubtful
	// Draft: something is typed and not sent.
	Draft
	// Continues: an unfinished block waits for its next line.
	Continues
)

// Prompt is what a terminal shows. Its Kind is nil while State is Absent.
type Prompt struct {
	Kind  *Kind
	State State
	// Text is the prompt's part of the cursor's line.
	Text     string
	Debugger bool
	// Relayed says that the REPL is out of sight, behind ssh or the like.
	Relayed bool
	// Alike says that the program shows Kind's prompt but may be something else.
	// It is given a text as it stands, never wrapped in Kind's language.
	Alike bool
}

// Recognise finds the prompt in a sight. The kind asked for, which may be nil,
// decides only where the processes cannot.
func (s *Set) Recognise(sight Sight, asked *Kind) Prompt {
	if sight.Activity == prompts.Busy {
		return Prompt{}
	}
	// A pipe echoes no Return, so one prompt follows another on the same line.
	if at := strings.LastIndexByte(strings.TrimSuffix(sight.Line, " "), ' '); sight.Piped && at > 0 {
		last := sight
		last.Line = sight.Line[at+1:]
		if prompt := s.Recognise(last, asked); prompt.State == Ready && !prompt.Kind.shell {
			return prompt
		}
	}
	shell := s.shellOf(sight)
	if shell != nil && (sight.Editing || !slices.ContainsFunc(s.kinds, sight.showsCustom)) {
		return shell.shellPrompt(sight)
	}
	relayed := sight.Relays()
	noKnownREPL := !slices.ContainsFunc(s.kinds, func(k *Kind) bool { return sight.runs(k.programs) && !k.shell })
	var best Prompt
	var bestScore int
	for _, kind := range s.kinds {
		prompt := kind.read(sight.Screen)
		if prompt.State == Absent || kind.shell || kind.generic || kind.edits && sight.Activity == prompts.Untold && !sight.Raw && !sight.Piped {
			continue
		}
		if kind.ownOnly && !sight.runsOwn(kind, prompt.Text) {
			continue
		}
		runs := sight.runs(kind.programs)
		first, _ := kind.promptIn(prompt.Text)
		distinct := (first != nil || prompt.Text == "") && !matches(kind.common, prompt.Text)
		if !runs && !distinct && (kind != asked || !noKnownREPL) {
			continue
		}
		score := weigh(kind == asked && kind.custom, prompt.State != Draft, kind.ownOnly, runs, kind == asked, true)
		if score > bestScore {
			best, bestScore = prompt, score
			best.Alike = !relayed && !kind.custom && !sight.runsOwn(kind, prompt.Text)
		}
	}
	if (best.State == Absent || best.State == Draft) && relayed {
		if remote := s.remoteShell(sight, asked); remote.State != Absent {
			best = remote
		}
	}
	if best.State == Absent {
		generic := s.kinds[len(s.kinds)-1]
		best = generic.genericPrompt(sight, asked == generic)
	}
	best.Relayed = relayed
	return best
}

// Relays reports whether a foreground process passes the terminal on, as ssh does.
func (s Sight) Relays() bool {
	return slices.ContainsFunc(s.Programs, func(args []string) bool { return len(args) > 0 && prompts.IsRelay(args[0]) })
}

// Typed returns the text behind p, whose state is Draft. Where a shell's prompt cannot
// be told from that text, it is the whole line.
func (p Prompt) Typed(screen Screen) string {
	typed := strings.TrimPrefix(screen.Line, p.Text)
	if p.Kind.shell {
		typed = screen.Line[len(compiled(`^.*?[$#%>❯][ \x{a0}]`).FindString(screen.Line)):]
	}
	if !p.Kind.generic { // An unknown program may show a placeholder behind its cursor.
		typed += withoutRightPrompt(screen.Rest, screen)
	}
	return strings.TrimSpace(typed)
}

// RunsREPL reports whether a foreground process is a known REPL other than a shell,
// whatever the screen shows.
func (s *Set) RunsREPL(programs [][]string) bool {
	return slices.ContainsFunc(s.kinds, func(k *Kind) bool { return !k.shell && Sight{Programs: programs}.runsOwn(k, "") })
}

// runsOwn reports whether a foreground process is k's own REPL.
func (s Sight) runsOwn(k *Kind, prompt string) bool {
	return slices.ContainsFunc(s.Programs, func(args []string) bool {
		return named(args, k.programs) && (k.own == "" || matches(k.own, path.Base(args[0])+strings.Join(append([]string{""}, args[1:]...), " ")+"\n"+prompt))
	})
}

// Imitated reports whether the cursor stands after the text of a prompt: one of
// this kind, or any that is unmistakable.
func (s *Set) Imitated(screen Screen, kind *Kind) bool {
	return screen.Line != "" && slices.ContainsFunc(s.kinds, func(k *Kind) bool {
		prompt := k.read(screen)
		return prompt.State == Ready && (k == kind || !matches(k.common, prompt.Text))
	})
}

// weigh ranks by the first fact, then by the second, and so on.
func weigh(facts ...bool) (score int) {
	for _, fact := range facts {
		if score *= 2; fact {
			score++
		}
	}
	return score
}

func (s Sight) showsCustom(k *Kind) bool {
	return k.custom && !k.shell && k.read(s.Screen).State != Absent
}

// runs reports whether a foreground process has one of these names.
func (s Sight) runs(names string) bool {
	return slices.ContainsFunc(s.Programs, func(args []string) bool { return named(args, names) })
}

func named(args []string, names string) bool {
	if len(args) == 0 || names == "" {
		return false
	}
	first, _, _ := strings.Cut(path.Base(args[0]), " ") // a program may rewrite its title
	return matches(`^-?(?:`+names+`)$`, first)
}

// read looks for k's prompt in the screen's text, ignoring processes and modes.
func (k *Kind) read(screen Screen) Prompt {
	line := screen.Line
	if k.silent && line == "" && screen.Rest == "" {
		_, line = lastText(screen.Above)
		if prompt := k.read(Screen{Line: strings.TrimRight(line, " ") + " "}); prompt.State == Ready {
			prompt.Text = ""
			return prompt
		}
		return Prompt{}
	}
	prompt := Prompt{Kind: k, State: Ready}
	at, debugger := k.promptIn(line)
	if at == nil {
		if at = find(k.more, line); at == nil {
			return Prompt{}
		}
		prompt.State = Continues
	}
	// Output that imitates the prompt may stand right before the real one.
	if again, _ := k.promptIn(line[at[1]:]); again != nil && at[1] > 0 && at[1]+again[1] == len(line) {
		at = []int{at[1] + again[0], len(line)}
	}
	if at[0] > 0 {
		at[0] = len(strings.TrimSuffix(line[:at[0]], screen.steadyPrefix(line[at[0]:at[1]])))
	}
	prompt.Text, prompt.Debugger = line[at[0]:at[1]], debugger
	switch typed := !blank(line[at[1]:]) || !blank(screen.Rest) && !matches(k.hint, screen.Rest); {
	case typed && at[0] > 0 && !k.custom:
		return Prompt{}
	case typed:
		prompt.State = Draft
	}
	return prompt
}

// steadyPrefix returns text that is part of the prompt although it precedes the matched part, such
// as the name of an editor's mode. Unlike output without a final newline, such text precedes every
// prompt since the first, or those of several different commands.
func (s Screen) steadyPrefix(prompt string) (prefix string) {
	const shortHistory, severalCommands = 30, 3
	commands := map[string]bool{}
	for _, line := range s.Above {
		before, command, found := strings.Cut(line, prompt)
		if !found {
			continue
		}
		if len(commands) == 0 {
			prefix = before
		}
		if prefix == "" || !strings.HasSuffix(before, prefix) {
			return ""
		}
		commands[compiled(`\d+`).ReplaceAllLiteralString(command, "")] = true
	}
	if len(commands) < severalCommands && len(s.Above) >= shortHistory {
		return ""
	}
	return prefix
}

// promptIn finds the prompt in a line. Users' patterns may have been written
// for lines without their trailing spaces.
func (k *Kind) promptIn(line string) (at []int, debugger bool) {
	if at = find(k.debugger, line); at != nil {
		return at, true
	}
	if at = find(k.prompt, line); at == nil && k.custom {
		at = find(k.prompt, strings.TrimRight(line, " "))
	}
	if at != nil && k.custom { // The pattern may name only the prompt's end.
		at[0] = 0
	}
	return at, false
}

// lastText returns the last line that is not blank, or -1.
func lastText(lines []string) (int, string) {
	for i, line := range slices.Backward(lines) {
		if !blank(line) {
			return i, line
		}
	}
	return -1, ""
}

// Displaced looks for a copy of p that still waits, although later output has
// pushed the cursor away from it. It returns the text above that copy and the
// text after it, which only the caller can tell from a command.
func (p Prompt) Displaced(sight Sight) (before, after string, found bool) {
	if p.Text == "" || sight.Line != "" || !sight.Raw || p.Kind.shell && !sight.Editing ||
		sight.Activity == prompts.Busy || !sight.runs(p.Kind.programs) {
		return "", "", false
	}
	for i, line := range slices.Backward(sight.Above) {
		if after, is := strings.CutPrefix(line, p.Text); is {
			return Screen{Above: sight.Above[:i]}.Before(), after, !p.Kind.MayWork(after)
		}
	}
	return "", "", false
}

// MayWork reports whether k could be at work on command while it reads.
func (k *Kind) MayWork(command string) bool { return matches(k.busy, command) }

// Resumed reports whether a debugger's program still runs, although the prompt is
// back. raw holds the bytes that followed command.
func (k *Kind) Resumed(command string, raw []byte) bool {
	return raw != nil && matches(k.resumes, command) && !compiled(k.stops).Match(raw)
}

// TakesData reports whether p asks for a row of data, as psql does during COPY.
func (p Prompt) TakesData() bool { return p.State == Continues && matches(p.Kind.data, p.Text) }

// DropBlock returns the keys that make k forget a block that it has not read to its end.
func (k *Kind) DropBlock() string {
	if k.Name == "iex" { // An interrupt would open Erlang's break menu.
		return "#iex:break\r"
	}
	return "\x03"
}

// Failed reports whether output tells of an error that ends a block.
func (k *Kind) Failed(output string) bool { return matches(k.failed, output) }

// Known reports whether the program behind p is one whose keys are known. Any other
// gets text and Return alone, since it may take an editing key for text.
func (p Prompt) Known() bool { return p.Kind != nil && !p.Kind.unknownEditor && !p.Alike }

// Generic reports whether k stands for a REPL of no known kind.
func (k *Kind) Generic() bool { return k.generic }

// Edits reports whether k's modes at its prompt differ from those at work.
func (k *Kind) Edits() bool { return k.edits || k.shell }

// Shell reports whether k is a shell, whose prompt may be any text.
func (k *Kind) Shell() bool { return k.shell }

// Before returns the last text above the cursor's line.
func (s Screen) Before() string {
	_, line := lastText(s.Above)
	return strings.TrimSpace(line)
}
