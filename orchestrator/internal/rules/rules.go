// Package rules decides whether shell text is denied, or needs a person's approval.
//
// The text is parsed, never run. Every simple command in it is compared with
// every rule, including the commands behind wrappers such as sudo and inside
// scripts such as that of `sh -c`. There are no allow rules.
//
//	rules.go     the verdict on a text
//	pattern.go   one rule against one simple command
//	scan.go      finds the simple commands, with words.go, stdin.go and unwrap.go
//	typed.go     follows text and keys that are typed into a terminal
//	clients.go   reads the rules of Claude Code, Codex and Gemini CLI
package rules

import (
	"fmt"
	"strings"
	"sync"
)

// Decision is what a rule demands.
type Decision string

// The decisions. Pass means that no rule applies.
const (
	Pass Decision = ""
	Ask  Decision = "ask"
	Deny Decision = "deny"
)

// Rule is one rule from any file. It has either a Glob or a Regexp.
type Rule struct {
	Decision Decision `json:"decision"`
	// Text is the rule as its file has it.
	Text string `json:"text"`
	File string `json:"file"`
	// Glob is a command in which * stands for any text.
	Glob string `json:"glob,omitempty"`
	// Regexp must match at the start of a command or, with InJSON, anywhere in
	// {"command":"…"}.
	Regexp string `json:"regexp,omitempty"`
	InJSON bool   `json:"in_json,omitempty"`
}

// Set is a list of rules, prepared for matching. It is safe for concurrent use.
type Set []pattern

// Compile prepares rules for matching.
func Compile(list []Rule) (Set, error) {
	set := make(Set, len(list))
	for i, rule := range list {
		var err error
		if set[i], err = compile(rule); err != nil {
			return nil, fmt.Errorf("%s: the rule %q is unusable: %w", rule.File, rule.Text, err)
		}
	}
	return set, nil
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
	// Rule is the rule that applies, and Command the simple command that it matched.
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
	var verdict Verdict
	count := 0
	for _, set := range sets {
		count += len(set)
	}
	if count == 0 {
		return verdict
	}
	judge := func(decide func(*pattern) Decision, text string) {
		for _, set := range sets {
			for i := 0; i < len(set) && verdict.Decision != Deny; i++ {
				if decision := decide(&set[i]); decision != Pass && decision != verdict.Decision {
					verdict = Verdict{Decision: decision, Rule: set[i].rule, Command: text}
				}
			}
		}
	}
	err := scan(script, func(words []string) {
		c := newCommand(words)
		judge(func(p *pattern) Decision { return p.decide(c) }, c.written)
	})
	spreadText := sync.OnceValue(func() string { return " " + spreadOperators(script.Text) })
	judge(func(p *pattern) Decision { return p.decideWhole(spreadText) }, script.Text)
	if err != nil && verdict.Decision == Pass {
		verdict = Verdict{Decision: Ask, Unparsed: "the text cannot be parsed: " + err.Error()}
	}
	verdict.Incomplete = isIncomplete(err)
	return verdict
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
