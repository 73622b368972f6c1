package cli

import (
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/orchestrator/clients/claudecwd"
	"cuemux/orchestrator/config"
)

// claudeHookCommand is what all of cuemux's hooks in Claude Code run; install/claude_hooks.go
// lists their events. It never approves a call or changes what the call does. The only call
// that it denies is an edit that would write a mask.
func claudeHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "claude-hook",
		Hidden: true,
		Args:   cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			input, _ := io.ReadAll(os.Stdin)
			c, _ := config.Load() // the state folder is known even if the current one has gone
			denyMaskedEdit(c, input, os.Stdout)
			var told claudecwd.HookInput
			if c.Home != "" && json.Unmarshal(input, &told) == nil {
				_ = claudecwd.Note(c.Home, told) // the server then reads the folder from the transcript
				prefix.AddPostscript(c.Home, input, os.Stdout)
			}
			showInClaude(command, input)
		},
	}
}
