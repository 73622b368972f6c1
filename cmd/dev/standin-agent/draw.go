package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// look is how one agent draws itself.
type look struct {
	prompt, bullet, placeholder, collapsed string
	spinner, summary, queued, choice       string
	failure, interrupted, retrying         string
	footer, workingFooter                  string
	title, workingTitle, askingTitle       string
	// openBox has a line of hints under its top rule, and no bottom rule.
	openBox, altScreen, tabQueues, wakesSlowly bool
}

func lookOf(name string) look {
	switch name {
	case "codex":
		return look{
			prompt: "› ", bullet: "• ", placeholder: "\x1b[2mAsk Codex to do anything\x1b[0m", collapsed: "[Pasted Content %d chars]",
			spinner: "• Working (1s • esc to interrupt)", summary: "  Worked for <1s", queued: "• Queued follow-up inputs", choice: "› ",
			footer: "  stand-in · ? for shortcuts", workingFooter: "  stand-in · ? for shortcuts",
			failure: "■ ", interrupted: "■ Conversation interrupted", retrying: "• Reconnecting... 1/5 (1s • esc to interrupt)",
			title: "work", workingTitle: "⠏ work", askingTitle: "[ ! ] Action Required | work",
			altScreen: true, tabQueues: true, wakesSlowly: true,
		}
	case "gemini":
		return look{
			prompt: " > ", bullet: "✦ ", placeholder: "  Type your message or @path/to/file", collapsed: "[Pasted Text: %d chars]",
			spinner: " ⠹ Thinking... (esc to cancel, 1s)", queued: "  Queued (press ↑ to edit):", choice: "│ ● ",
			footer: " workspace (/directory)", workingFooter: " workspace (/directory)",
			failure: "✕ ", interrupted: "ℹ Request cancelled.", retrying: " ⠹ Rate limit reached. Retrying in 6s (Attempt 3/10)",
			title: "◇  Ready (work)", workingTitle: "✦  Working… (work)", askingTitle: "✋  Action Required (work)", openBox: true,
		}
	}
	return look{
		prompt: "❯\u00a0", bullet: "● ", collapsed: "[Pasted text #1 +%d chars]",
		spinner: "✽ Deliberating…", summary: "✻ Cooked for 0s", queued: "  ⎿  Queued · ctrl+x ctrl+s to send now", choice: " ❯ ",
		footer: "  ? for shortcuts", workingFooter: "  esc to interrupt",
		failure: "∷ ", interrupted: "∷ Interrupted · What should Claude do instead?", retrying: "✻ 429 busy · retrying in 1s · attempt 4/10",
		title: "✳ Claude Code", workingTitle: "✳ Claude Code", askingTitle: "✳ Claude Code",
	}
}

func size() (columns, rows int) {
	columns, rows, _ = term.GetSize(0)
	return cmp.Or(columns, 80), cmp.Or(rows, 24)
}

// block wraps text under a mark, as the agents do themselves.
func block(mark, text string) []string {
	columns, _ := size()
	indent := utf8.RuneCountInString(mark)
	var lines []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		for piece := range slices.Chunk([]rune(cmp.Or(line, " ")), columns-indent-4) {
			lines, mark = append(lines, mark+string(piece)), strings.Repeat(" ", indent)
		}
	}
	return lines
}

func (a *agent) say(mark, text string) {
	a.transcript = append(append(a.transcript, block(mark, text)...), "")
}

func (a *agent) start() {
	a.transcript = []string{"  A stand-in agent", ""}
	fmt.Print("\x1b[?2004h")
	if a.look.altScreen {
		fmt.Print("\x1b[?1049h")
	}
}

// finish leaves the last screen behind, as the agents without an alternate one do.
func (a *agent) finish() {
	fmt.Print("\x1b[?2004l\x1b[4B\r\n")
	if a.look.altScreen {
		fmt.Print("\x1b[?1049l")
	}
}

// live returns the lines below the transcript, the cursor's place in them, and the title.
func (a *agent) live() (lines []string, column, row int, title string) {
	columns, _ := size()
	l, rule := a.look, strings.Repeat("─", columns-1)
	if a.question != "" {
		return []string{rule, " " + a.question, l.choice + "1. Yes", "   2. No"}, 0, 2, l.askingTitle
	}
	title, footer := l.title, l.footer
	if len(a.queue) > 0 {
		lines = append(lines, l.queued)
	}
	if strings.HasPrefix(a.message, "retry ") {
		l.spinner = l.retrying
	}
	if a.working && a.waking == nil {
		lines, title, footer = append(lines, l.spinner), l.workingTitle, l.workingFooter
	}
	bottom := rule
	lines = append(lines, rule)
	if l.openBox {
		lines, bottom = append(lines, " Shift+Tab to accept edits", ""), ""
	}
	shown := a.draft
	if len(shown) > 300 {
		shown = fmt.Sprintf(l.collapsed, len(shown))
	}
	box := block(l.prompt, shown)
	column = utf8.RuneCountInString(box[len(box)-1])
	switch {
	case shown == "" && a.suggestion != "":
		box[0], column = l.prompt+"\x1b[7m"+a.suggestion[:1]+"\x1b[0;2m"+a.suggestion[1:]+"\x1b[0m", column-1
	case shown == "":
		box[0], column = l.prompt+l.placeholder, column-1
	}
	lines = append(lines, box...)
	return append(lines, bottom, footer), column, len(lines) - 1, title
}

func (a *agent) draw() {
	live, column, row, title := a.live()
	_, rows := size()
	home, past := "\r"+up(a.rise), a.transcript[a.printed:]
	if a.look.altScreen {
		home, past = "\x1b[H", a.transcript[max(0, len(a.transcript)-max(0, rows-len(live))):]
	}
	// Each line is erased by itself: tmux moves a screen that is cleared whole into the history.
	fmt.Printf("\x1b]2;%s\a%s\x1b[K%s\x1b[J%s\x1b[%dG", title, home, strings.Join(slices.Concat(past, live), "\r\n\x1b[K"), up(len(live)-1-row), column+1)
	a.printed, a.rise = len(a.transcript), row
}

func up(rows int) string { return strings.Repeat("\x1b[A", rows) }
