package guard

import (
	"slices"

	"cuemux/orchestrator/config"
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
func Rules(c config.Config, clients ...string) ([]Rule, error) {
	p, err := policyFor(c, clients)
	return p.Rules.List(), err
}

// CheckCommand applies [Rules] to shell text, without running it.
func CheckCommand(c config.Config, text string, clients ...string) (RuleVerdict, error) {
	p, err := policyFor(c, clients)
	return rules.Check(rules.Script{Text: text}, p.Rules...), err
}
