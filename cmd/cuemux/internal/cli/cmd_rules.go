package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cuemux/orchestrator/guard"
	"cuemux/prompts"
)

func rulesCommand() *cobra.Command {
	var client string
	var asJSON bool
	// withClients gives a command's body the clients that --client selects.
	withClients := func(do func(w workplace, clients, args []string) error) func(*cobra.Command, []string) error {
		return inWorkplace(func(_ context.Context, w workplace, args []string) error {
			switch known := guard.ClientsWithRules(); {
			case client == "all":
				return do(w, known, args)
			case client == "none", slices.Contains(known, client):
				return do(w, []string{client}, args)
			default:
				return fmt.Errorf("--client: %.40q is not all, none, %s", client, strings.Join(known, ", "))
			}
		})
	}
	command := &cobra.Command{
		Use:   "rules",
		Short: "List the deny and ask rules, or check a command against them",
		Long: `List the deny and ask rules of the settings file, and those that Claude Code, Codex and
Gemini CLI have for this folder. A client's own rules apply to its calls.`,
		Example: `  cuemux rules
  cuemux rules check -- git push --force
  cuemux rules check --client codex -- 'make && rm -rf dist'`,
		Args: cobra.NoArgs,
		RunE: withClients(func(w workplace, clients, _ []string) error { return listRules(w, clients, asJSON) }),
	}
	command.AddCommand(&cobra.Command{
		Use:   "check -- COMMAND",
		Short: "Name the rule that applies to a command, without running it",
		Long: `Print deny, ask or pass, and the rule with its file. One argument is shell text, several are
the words of one command, and - reads standard input.`,
		Args: cobra.MinimumNArgs(1),
		RunE: withClients(func(w workplace, clients, words []string) error { return checkRules(w, clients, words, asJSON) }),
	})
	command.PersistentFlags().StringVar(&client, "client", "all", "whose rules to add: all, none, "+strings.Join(guard.ClientsWithRules(), ", "))
	command.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func listRules(w workplace, clients []string, asJSON bool) error {
	list, mistakes, err := guard.Rules(w.Config, clients...)
	printNotes(mistakes)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(append([]guard.Rule{}, list...))
	case len(list) == 0:
		_, err := fmt.Printf("No rules. Add deny or ask under [rules] in %s.\n", prompts.Inert(w.SettingsPath))
		return err
	}
	var rows [][]string
	for _, rule := range list {
		rows = append(rows, []string{string(rule.Decision), prompts.Inert(rule.Text), prompts.Inert(rule.File)})
	}
	return printTable([]string{"DECISION", "RULE", "FILE"}, rows)
}

func checkRules(w workplace, clients, words []string, asJSON bool) error {
	text, err := textArgument([]string{shellCode(words)})
	if err != nil {
		return err
	}
	dir, _ := os.Getwd() // only rules about files need it
	verdict, mistakes, err := guard.CheckCommand(w.Config, dir, text, clients...)
	printNotes(mistakes)
	if err != nil {
		return err
	}
	decision := cmp.Or(string(verdict.Decision), "pass")
	if asJSON {
		return printJSON(map[string]string{"decision": decision, "reason": verdict.Reason(), "rule": verdict.Rule.Text, "file": verdict.Rule.File})
	}
	_, err = fmt.Printf("%s: %s\n", decision, prompts.Inert(verdict.Reason()))
	return err
}
