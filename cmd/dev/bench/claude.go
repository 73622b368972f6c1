package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"cuemux/cmd/internal/mcpclient"
)

// errNotHere marks a comparison whose floor this machine lacks. It is no failure.
var errNotHere = errors.New("left out")

// echoAgainstClaude runs Claude Code in a network namespace of its own, with a dummy key.
func echoAgainstClaude() comparison {
	return comparison{
		work: "`echo hi`, beside Claude Code", against: "its Bash tool, through `claude mcp serve`", limit: 0.5, aim: 0.4,
		rounds: 60, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			claude, _ := filepath.Abs(".tools/agents/node_modules/.bin/claude")
			_, noClaude := os.Stat(claude)
			if _, noUnshare := exec.LookPath("unshare"); noClaude != nil || noUnshare != nil {
				return nil, nil, fmt.Errorf("%w: it needs Linux, and the agents that `make test-agents` installs", errNotHere)
			}
			command := l.Command("unshare", "-rn", claude, "mcp", "serve")
			command.Env = append(command.Env, "SHELL=/bin/bash", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
			theirs, err := mcpclient.Start(context.Background(), command)
			if err != nil {
				return nil, nil, err
			}
			ours, err := l.serve()
			return echoing(ours), calling(theirs, "Bash", args{"command": "echo hi"}, "hi"), err
		},
	}
}
