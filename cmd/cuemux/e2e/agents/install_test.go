//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// user runs commands in an empty home, with cuemux and the agents on PATH.
type user struct {
	*rig.Box
	t *testing.T
}

func newUser(t *testing.T) user {
	box := rig.New(t)
	box.Setenv("PATH", box.Bin+":"+os.Getenv("CUEMUX_AGENTS_BIN")+":"+os.Getenv("PATH"))
	box.Setenv("TMPDIR", box.Root)
	if err := os.Symlink(box.Cuemux, box.Bin+"/cuemux"); err != nil {
		t.Fatal(err)
	}
	// Claude Code and Gemini start no server in a folder that they do not trust.
	box.Write(box.Home+"/.claude.json", asJSON(object{"projects": object{box.Work: object{"hasTrustDialogAccepted": true}}}))
	box.Write(box.Home+"/.gemini/trustedFolders.json", asJSON(object{box.Work: "TRUST_FOLDER"}))
	return user{box, t}
}

func (u user) runs(command string, says ...string) {
	u.t.Helper()
	out, err := u.Command("sh", "-ec", command).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", command, err, out)
	}
	for _, words := range says {
		if !strings.Contains(string(out), words) {
			u.t.Fatalf("%s does not say %q:\n%s", command, words, out)
		}
	}
}

func TestInstallIsUnderstoodByTheClient(t *testing.T) {
	for _, c := range []struct{ client, config, before, kept, ask, answer string }{
		{"claude", ".claude.json", "", "hasTrustDialogAccepted", "claude mcp list", "✔ Connected"},
		{"codex", ".codex/config.toml", "model = 'mock' # mine\n", "# mine", "codex mcp get cuemux --json", `"tool_timeout_sec": 660`},
		{"gemini", ".gemini/settings.json", "{\n  // mine\n  \"model\": {\"name\": \"mock\"}\n}\n", "// mine", "gemini mcp list", "- Connected"},
	} {
		t.Run(c.client, func(t *testing.T) {
			u := newUser(t)
			if c.before != "" {
				u.Write(u.Home+"/"+c.config, c.before)
			}
			install := "cuemux install " + c.client
			u.runs(install+" --tools zsh,repl", "Registered")
			u.runs(install, "already registered")
			u.runs(c.ask, c.answer, "zsh,repl")
			u.runs(install+" --read-only", "Updated")
			u.runs(c.ask, c.answer, "--read-only")
			u.runs("cat ~/"+c.config, c.kept)
		})
	}
}

func TestPluginIsValidAndConnects(t *testing.T) {
	u := newUser(t)
	checkout, err := filepath.Abs("../../../..")
	if err != nil {
		t.Fatal(err)
	}
	u.Setenv("CHECKOUT", checkout)
	u.runs(`claude plugin validate --strict "$CHECKOUT"`, "marketplace manifest", "Validation passed")
	u.runs(`claude plugin validate --strict "$CHECKOUT/plugin"`, "cuemux:conduct", "Validation passed")
	u.runs(`claude plugin marketplace add "$CHECKOUT"; claude plugin install cuemux@cuemux; claude mcp list`, "plugin:cuemux:cuemux", "✔ Connected")
}
