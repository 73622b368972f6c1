// Package rules decides whether shell text is denied, or needs a person's approval.
//
// The text is parsed, never run. Every simple command in it is compared with
// every rule, including the commands behind wrappers such as sudo and inside
// scripts such as that of `sh -c`. No rule grants anything.
//
//	rules.go     rules and verdicts
//	judge.go     compares what the scan finds with the rules
//	pattern.go   one rule against one simple command, with arguments.go and synonyms.go
//	paths.go     one rule against one file; fileuse.go says which files a command uses
//	scan.go      finds the simple commands, with words.go, stdin.go, unwrap.go and files.go
//	source.go    the text as it was written
//	typed.go     follows text and keys that are typed into a terminal
//	own.go       the rules of cuemux's own settings; entry.go is their spelling, and Claude Code's
package rules

import (
	"fmt"
	"strings"
)

// Decision is what a rule demands.
type Decision string

// The decisions. Pass means that no rule applies.
const (
	Pass Decision = ""
	Ask  Decision = "ask"
	Deny Decision = "deny"
)

// Rule is one rule from any file. It has one of Glob, Regexp and Files.
type Rule struct {
	Decision Decision `json:"decision"`
	// Text is the rule as its file has it.
	Text string `json:"text"`
	File string `json:"file"`
	// Glob is a command in which * stands for any text. With AsWritten it is also
	// compared with each command's own text: quotes, variables and redirections.
	Glob      string `json:"glob,omitempty"`
	AsWritten bool   `json:"as_written,omitempty"`
	// Regexp must match at the start of a command or, with InJSON, anywhere in
	// {"command":"…"}.
	Regexp string `json:"regexp,omitempty"`
	InJSON bool   `json:"in_json,omitempty"`
	Files  *Files `json:"files,omitempty"`
	// Unless holds the globs of commands that the rule leaves alone.
	Unless []string `json:"unless,omitempty"`
	// BuiltIn marks a client's rule that the person did not write. It applies only
	// where it surely matches, so it never brings a question about doubtful text.
	BuiltIn bool `json:"built_in,omitempty"`
}

// Set is a list of rules, prepared for matching. It is safe for concurrent use.
type Set []pattern

// Compile prepares rules for matching. Beside an error, which is about the first
// rule that is unusable, the set has all the others.
func Compile(list []Rule) (set Set, err error) {
	set = make(Set, 0, len(list))
	for _, rule := range list {
		if p, unusable := compile(rule); unusable == nil {
			set = append(set, p)
		} else if err == nil {
			err = fmt.Errorf("%s: the rule %q is unusable: %w", rule.File, rule.Text, unusable)
		}
	}
	return set, err
}

// Rules returns the rules that the set was compiled from.
func (s Set) Rules() []Rule {
	list := make([]Rule, len(s))
	for i, p := range s {
		list[i] = p.rule
	}
	return list
}

// Script is shell text, with what is known of how it will run.
type Script struct {
	Text string
	// Dir is the folder in which it starts. Files and git's aliases are looked up from there.
	Dir string
	// Stdin is the text's standard input, which a shell in it may run.
	Stdin string
	// Env holds NAME=value entries that were given with the text.
	Env []string
	// Definitions hold the code that defines the shell's variables, functions and
	// aliases. They are followed only where the text uses them.
	Definitions []string
}

// Verdict is the strictest decision on a script.
type Verdict struct {
	Decision Decision
	// Rule is the rule that applies, and Command the simple command or the file that it matched.
	Rule    Rule
	Command string
	// Unparsed says why the text could not be checked. If it is set, no rule
	// matched, and the decision is Ask.
	Unparsed string
	// Incomplete means that the text ends inside a construct, such as a quote or
	// a loop, so an interactive shell would wait for more.
	Incomplete bool
}

// Check returns the verdict of all the sets on a script.
func Check(script Script, sets ...Set) Verdict {
	j := newJudge(sets, script.Dir)
	if j.count == 0 {
		return Verdict{}
	}
	incomplete, err := scan(script, j)
	verdict := j.verdict
	if err != nil && verdict.Decision == Pass && j.strict {
		verdict = Verdict{Decision: Ask, Unparsed: "the text cannot be parsed: " + err.Error()}
	}
	verdict.Incomplete = incomplete
	return verdict
}

// CheckFile returns the verdict on reading or editing a file, given by its absolute path.
func CheckFile(access Access, path string, sets ...Set) Verdict {
	j := newJudge(sets, "")
	j.file(access, path)
	return j.verdict
}

// matchOnly drops an Ask that no rule caused.
func (v Verdict) matchOnly() Verdict {
	if v.Unparsed != "" {
		return Verdict{}
	}
	return v
}

func stricter(a, b Verdict) Verdict {
	if a.Decision == Pass || a.Decision == Ask && b.Decision == Deny {
		return b
	}
	return a
}

// Reason says why the verdict is what it is, naming the rule and its file.
func (v Verdict) Reason() string {
	if v.Decision == Pass {
		return "no rule applies"
	}
	if v.Unparsed != "" {
		return "the rules cannot be checked (" + v.Unparsed + ")"
	}
	const longest = 200
	command := v.Command
	if len(command) > longest {
		command = strings.ToValidUTF8(command[:longest], "") + "…"
	}
	verb := "matches"
	if v.Decision != v.Rule.Decision {
		verb = "may match"
	}
	return fmt.Sprintf("the %s rule `%s` in %s %s `%s`", v.Rule.Decision, v.Rule.Text, v.Rule.File, verb, command)
}
