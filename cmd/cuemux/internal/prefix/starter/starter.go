// Package starter joins package prefix to the orchestrator. If prefix imported the
// orchestrator itself, every Bash command would wait for that to be initialised.
package starter

import (
	"context"
	"os"
	"path/filepath"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
)

// On returns the starter of tasks on this machine.
func On(local *orchestrator.Local) prefix.Starter {
	return func(ctx context.Context, r prefix.Request) (prefix.Offer, func(context.Context) []string) {
		task, err := local.StartForClient(ctx, api.Command{Text: r.Command, Dir: string(r.Dir), ClientShell: &api.ClientShell{
			Program: r.Shell, Script: r.Script, Env: r.Env, Umask: r.Umask, KeepsStdin: r.KeepsStdin, InPlace: r.Confined,
		}})
		if err != nil {
			return prefix.Offer{Refusal: local.Mask(api.Call{}.Explain(err))}, nil
		} else if task == nil {
			return prefix.Offer{}, nil
		}
		return prefix.Offer{Task: task.Runner(), Guarded: task.Guarded()}, task.ClientShellNotes
	}
}

// Listen serves the Bash commands of the Claude Code that started this server, if it has the prefix.
func Listen(local *orchestrator.Local) (stop func()) {
	if filepath.Base(os.Getenv(prefix.Variable)) != prefix.WrapperName {
		return func() {}
	}
	return prefix.Listen(local.Config.Home, clients.Claude.PID(), On(local))
}
