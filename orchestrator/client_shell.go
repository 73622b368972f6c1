package orchestrator

import (
	"context"
	"errors"
	"io/fs"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients/claudecwd"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/tasks"
)

// StartForClient is [tasks.Tasks.StartForClient]. The call names no client, so only cuemux's own
// rules apply: the client has applied its rules already, and has decided about its sandbox.
func (l *Local) StartForClient(ctx context.Context, command api.Command) (_ *tasks.Task, err error) {
	call := api.Call{Name: "Bash", Folder: command.Dir, Root: claudecwd.RootOf(command.Dir, l.Tasks.ProjectFolder())}
	call.Policy, err = guard.Resolve(l.Config, call)
	if command.ClientShell.InPlace && errors.Is(err, fs.ErrPermission) {
		return nil, nil // the client's sandbox hides the settings
	} else if err != nil {
		return nil, err
	}
	call.Policy.Sandbox = api.Sandbox{Mode: config.SandboxOff}
	if err := l.refuseMasks(call, &struct{ Text string }{command.Text}); err != nil {
		return nil, err
	}
	l.Tasks.SettleUndos(ctx)
	return l.Tasks.StartForClient(ctx, call, command)
}
