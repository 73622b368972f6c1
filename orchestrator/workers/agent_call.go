package workers

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"cuemux/orchestrator/internal/shellcmd"
	"cuemux/panes/shell"
	"cuemux/prompts/agents"
)

// parseLimit keeps a deeply nested command away from the recursive parser.
const parseLimit = 8 << 10

// agentCall is the simple command, within a worker's command line, that starts the agent.
type agentCall struct {
	line string
	// words are the agent's name and its arguments. launcher is the words before
	// them, such as npx.
	words, launcher []*syntax.Word
	// profile is nil if no word names an agent. words is then the line's only
	// command, which may be an alias or a script, or else nil.
	profile *agents.Profile
}

func parseAgentCall(line string, profiles agents.Profiles) agentCall {
	found := agentCall{line: line}
	if len(line) > parseLimit {
		return found
	}
	file, err := shellcmd.ParseAs(syntax.LangBash, line)
	if err != nil {
		return found
	}
	var commands [][]*syntax.Word
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if isCall && len(call.Args) > 0 {
			commands = append(commands, call.Args)
		}
		return !isCall
	})
	for _, words := range commands {
		texts := make([]string, len(words))
		for i, word := range words {
			texts[i] = strings.Trim(found.text(word), `'"`)
		}
		at := shellcmd.CommandIndex(texts)
		if at == len(words) {
			continue
		}
		name := texts[at]
		if version := strings.LastIndexByte(name, '@'); version > strings.LastIndexByte(name, '/') && version > 0 {
			name = name[:version]
		}
		if profile := profiles.Identify([]string{name}); profile != nil || len(commands) == 1 {
			found.launcher, found.words, found.profile = words[:at], words[at:], profile
		}
	}
	return found
}

func (a agentCall) found() bool { return len(a.words) > 0 }

func (a agentCall) text(w *syntax.Word) string { return a.line[w.Pos().Offset():w.End().Offset()] }

// program is the shell text that starts the agent, without its arguments.
func (a agentCall) program() string {
	var words []string
	for _, w := range slices.Concat(a.launcher, a.words[:1]) {
		if text := a.text(w); text != "exec" && text != "command" {
			words = append(words, text)
		}
	}
	return strings.Join(words, " ")
}

// mayHoldTask reports whether an argument looks like a prompt, a subcommand or a
// conversation's id. Which flags take a value is not known, so a single word
// after a flag passes.
func (a agentCall) mayHoldTask() bool {
	for i := 1; i < len(a.words); i++ {
		arg, before := a.text(a.words[i]), a.text(a.words[i-1])
		isValue := i > 1 && strings.HasPrefix(before, "-") && !strings.Contains(before, "=")
		if strings.ContainsAny(arg, " \t\n") || !strings.HasPrefix(arg, "-") && !isValue {
			return true
		}
	}
	return a.profile != nil && a.profile.ResumeID(strings.Fields(a.line)) != ""
}

// noDaemonFlag returns the flag to add, or "" if the agent has none or the
// command already says where it runs.
func (a agentCall) noDaemonFlag() string {
	flag := a.profile.NoDaemonFlag()
	if flag == "" || strings.Contains(a.line, flag) || strings.Contains(a.line, " --remote") {
		return ""
	}
	return flag
}

// withFlag puts a flag before the arguments, and so before any subcommand.
func (a agentCall) withFlag(flag string) string { return a.insertAfter(a.words[0], []string{flag}) }

func (a agentCall) withArgs(args []string) string {
	return a.insertAfter(a.words[len(a.words)-1], args)
}

func (a agentCall) insertAfter(w *syntax.Word, args []string) string {
	var added strings.Builder
	for _, arg := range args {
		if strings.Trim(arg, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") != "" {
			arg = shell.Quote(arg)
		}
		added.WriteString(" " + arg)
	}
	at := w.End().Offset()
	return a.line[:at] + added.String() + a.line[at:]
}
