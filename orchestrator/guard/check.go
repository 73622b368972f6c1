package guard

import (
	"slices"

	"cuemux/orchestrator/internal/rules"
)

type (
	// Rule is a deny or ask rule, from the settings or from a client's files.
	Rule = rules.Rule
	// RuleVerdict is the strictest decision on a command. Its Decision is "" if no rule applies.
	RuleVerdict = rules.Verdict
)

// ClientsWithRules names the clients whose own rules are read.
func ClientsWithRules() []string { return slices.Clone(rules.Clients) }

// Rules returns the rules of the settings file, and then those of these clients.
func (c Config) Rules(clients ...string) (list []Rule, err error) {
	p, err := c.policyFor(clients)
	for _, set := range p.rules {
		list = append(list, set.Rules()...)
	}
	return list, err
}

// CheckCommand applies [Config.Rules] to shell text, without running it.
func (c Config) CheckCommand(text string, clients ...string) (RuleVerdict, error) {
	p, err := c.policyFor(clients)
	return rules.Check(rules.Script{Text: text}, p.rules...), err
}
