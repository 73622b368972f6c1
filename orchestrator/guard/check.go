package guard

import (
	"slices"

	"cuemux/orchestrator/clients"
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
func ClientsWithRules() (names []string) {
	for _, client := range clients.All {
		names = append(names, client.Name)
	}
	return names
}

func clientsNamed(names []string) []*clients.Client {
	return slices.DeleteFunc(slices.Clone(clients.All), func(client *clients.Client) bool { return !slices.Contains(names, client.Name) })
}

// Rules returns the rules of the settings file, and then those of these clients.
// mistakes says what could not be read in the clients' files.
func Rules(c config.Config, clientNames ...string) (list []Rule, mistakes []string, err error) {
	p, mistakes, err := policyFor(c, c.Project, clientsNamed(clientNames), nil)
	return p.Rules.List(), mistakes, err
}

// Unread names the clients' settings that restrict their own shells in the project, and that cuemux
// does not apply.
func Unread(c config.Config) (unread []string) {
	for _, client := range clients.All {
		unread = append(unread, client.Unread(c.Project)...)
	}
	return unread
}

// CheckCommand applies [Rules] to shell text that would run in a folder, without running it.
func CheckCommand(c config.Config, dir, text string, clientNames ...string) (_ RuleVerdict, mistakes []string, err error) {
	p, mistakes, err := policyFor(c, c.Project, clientsNamed(clientNames), nil)
	return rules.Check(rules.Script{Text: text, Dir: dir}, p.Rules...), mistakes, err
}
