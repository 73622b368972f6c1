package install

import (
	"bytes"
	"context"
	"strings"
)

// confinedTools run commands, or type into them, only inside Codex's own sandbox.
// Codex asks nothing before its own shell does the same.
var confinedTools = []string{"zsh", "zsh_send", "zsh_kill"}

// approval is the value that install writes. Its comment tells it apart from one that the person wrote.
var approval = commented{"approve", "by cuemux install, since Codex's sandbox confines this tool"}

// commented is a string with a comment, in TOML.
type commented struct{ value, comment string }

// String returns the value alone, so that it compares equal to what the parser reads back.
func (c commented) String() string { return c.value }

func (c Client) installInCodex(ctx context.Context, server Server, config document, report *Report) (err error) {
	if err = c.register(ctx, server, config, report); err != nil {
		return err
	}
	if config, err = c.load(); err != nil {
		return err
	}
	obstacle := whyNotApproved(config, server)
	var changed []string
	for _, tool := range confinedTools {
		switch has := lookUp(config.entry, "tools", tool) != nil; {
		case obstacle == "" && !has:
			err = c.edit(config, []setting{{"approval_mode", approval}}, "tools", tool)
		case obstacle != "" && isOurApproval(config, tool):
			err = c.remove(config, "tools", tool)
		default:
			continue
		}
		if err == nil {
			config, err = c.load()
		}
		if err != nil {
			return err
		}
		changed = append(changed, tool)
	}
	switch tools := strings.Join(changed, ", "); {
	case obstacle != "" && tools != "":
		report.changed("Withdrew the approval of %s, since %s.", tools, obstacle)
	case obstacle != "":
		report.note("No tool was approved, since %s.", obstacle)
	case tools != "":
		report.changed("Approved %s, which Codex's sandbox confines as it does its own shell. Codex still asks about the other tools that act.", tools)
	}
	return nil
}

// withApprovals adds the approvals to the text of a new entry.
func (c Client) withApprovals(text []byte, server Server) ([]byte, error) {
	config, err := c.parse(text)
	for _, tool := range confinedTools {
		if err == nil && whyNotApproved(config, server) == "" {
			text, err = c.format.set(text, c.path("tools", tool), []setting{{"approval_mode", approval}})
		}
	}
	return text, err
}

// whyNotApproved says which check would be lost by approving the tools, or returns "" if none would.
func whyNotApproved(config document, server Server) string {
	policy := config.all["approval_policy"]
	if profile, _ := config.all["profile"].(string); lookUp(config.all, "profiles", profile, "approval_policy") != nil {
		policy = lookUp(config.all, "profiles", profile, "approval_policy")
	}
	args, _ := config.entry[argsKey].([]any)
	sandbox := flagValue(words(args), "--sandbox")
	switch {
	case policy == "untrusted":
		return `Codex's approval_policy is "untrusted", so it asks about its own commands too`
	case config.entry["default_tools_approval_mode"] != nil:
		return "you have set default_tools_approval_mode"
	case sandbox != "" && sandbox != "client", sandbox == "" && server.OwnSandbox:
		return "cuemux is set not to use Codex's sandbox"
	}
	return ""
}

func isOurApproval(config document, tool string) bool {
	table, _ := lookUp(config.entry, "tools", tool).(map[string]any)
	return len(table) == 1 && bytes.Contains(config.text, []byte(".tools."+tool+"]\napproval_mode = "+literal(approval)+"\n"))
}
