package clients

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"cuemux/prompts/lazy"
)

// starlarkFailure is a part of a file that could not be evaluated.
type starlarkFailure struct {
	code string
	err  error
}

// runStarlark evaluates a rules file, which can reach neither files nor programs.
// Each top-level statement runs by itself, so that one failure loses no other rule.
func runStarlark(path, text string, addRule func(pattern [][]string, decision string) error) (failures []starlarkFailure) {
	prefixRule := func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		given := map[string]starlark.Value{}
		for i, name := range []string{"pattern", "decision"}[:min(2, len(args))] {
			given[name] = args[i]
		}
		for _, pair := range named {
			name, _ := starlark.AsString(pair[0])
			given[name] = pair[1]
		}
		var pattern [][]string
		for _, token := range elements(given["pattern"]) {
			var alternatives []string
			for _, alternative := range elements(token) {
				word, _ := starlark.AsString(alternative)
				alternatives = append(alternatives, word)
			}
			pattern = append(pattern, alternatives)
		}
		decision, _ := starlark.AsString(given["decision"])
		return starlark.None, addRule(pattern, decision)
	}
	ignore := func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		return starlark.None, nil
	}
	globals := starlark.StringDict{"prefix_rule": starlark.NewBuiltin("prefix_rule", prefixRule)}
	for _, name := range []string{"host_executable", "network_rule"} { // they say nothing about commands
		globals[name] = starlark.NewBuiltin(name, ignore)
	}
	globals["range"] = starlark.NewBuiltin("range", shortRange)
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	options := &syntax.FileOptions{Set: true, TopLevelControl: true, GlobalReassign: true}
	line := 1
	for _, code := range topLevelStatements(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		// A loop that uses up the file's steps leaves each later statement a few.
		thread.Uncancel()
		thread.SetMaxExecutionSteps(max(5_000_000, thread.ExecutionSteps()+10_000))
		file, err := options.Parse(path, syntax.FilePortion{Content: []byte(plainStarlark(code)), FirstLine: int32(line), FirstCol: 1}, 0)
		if err == nil {
			err = starlark.ExecREPLChunk(file, thread, globals)
		}
		if err != nil {
			failures = append(failures, starlarkFailure{code, fmt.Errorf("line %d: %w", line, err)})
		}
		line += strings.Count(code, "\n")
	}
	return failures
}

// shortRange is range, without those that would fill the memory in a single step.
func shortRange(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
	const most = 100_000
	numbers, err := starlark.Call(thread, starlark.Universe["range"], args, named)
	if err == nil && starlark.Len(numbers) > most {
		return nil, fmt.Errorf("a range has over %d numbers", most)
	}
	return numbers, err
}

// elements returns the elements of a list or a tuple, or any other value alone.
func elements(value starlark.Value) []starlark.Value {
	if sequence, ok := value.(starlark.Iterable); ok {
		return slices.Collect(starlark.Elements(sequence))
	}
	return []starlark.Value{value}
}

// starlarkTokens cuts code into comments, strings, names and single characters.
func starlarkTokens(code string) []string {
	return starlarkToken().FindAllString(code, -1)
}

var starlarkToken = lazy.Regexp(`#.*|[rf]{0,2}(?:"""(?s:\\.|.)*?"""|'''(?s:\\.|.)*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\w+|->|\\\n|(?s:.)`)

func nesting(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// topLevelStatements cuts code before each line that starts a statement of its own.
func topLevelStatements(code string) (statements []string) {
	start, at, depth, previous := 0, 0, 0, ""
	for _, token := range starlarkTokens(code) {
		continues := strings.TrimSpace(token) == "" || token[0] == '#' || token == "elif" || token == "else"
		// A call at the line's start also ends a bracket that was left open by mistake.
		if previous == "\n" && (depth <= 0 && !continues || token == "prefix_rule") {
			statements, start, depth = append(statements, code[start:at]), at, 0
		}
		at, depth, previous = at+len(token), depth+nesting(token), token
	}
	return append(statements, code[start:])
}

// plainStarlark rewrites the f-strings and the type annotations that Codex takes.
func plainStarlark(code string) string {
	var plain strings.Builder
	depth, inHead, inType, inDefault := 0, false, false, false
	for _, token := range starlarkTokens(code) {
		depth += nesting(token)
		endsParameter := depth == 1 && token == "," || depth == 0 && token == ")"
		switch {
		case token == "def":
			inHead = true
		case !inHead:
		case depth == 0 && token == ":":
			inHead, inType = false, false
		case endsParameter, depth == 1 && token == "=":
			inType, inDefault = false, token == "="
		case token == "->", depth == 1 && token == ":" && !inDefault:
			inType = true
		}
		if quote := strings.IndexAny(token, `"'`); token[0] != '#' && quote > 0 && strings.Contains(token[:quote], "f") {
			token = formatCall(strings.ReplaceAll(token[:quote], "f", "") + token[quote:])
		}
		if !inType || token == "\n" {
			plain.WriteString(token)
		}
	}
	return plain.String()
}

// formatCall turns the literal of f"a{b}" into "a{}".format(b).
func formatCall(literal string) string {
	var values []string
	format := regexp.MustCompile(`\{\{|\}\}|\{[^{}]+\}`).ReplaceAllStringFunc(literal, func(field string) string {
		if field == "{{" || field == "}}" {
			return field
		}
		value := strings.TrimSuffix(strings.TrimSuffix(field[1:len(field)-1], "!r"), "!s")
		values = append(values, value)
		return "{" + field[1+len(value):]
	})
	return format + ".format(" + strings.Join(values, ", ") + ")"
}
