package guard

import (
	"cmp"
	"os"
	"slices"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/panes/proc"
)

// agentBehind returns the name of the agent that makes a call, or "" for a person. An agent also
// calls through the command line, from its own shell or from a task. This process may then have
// started anywhere, so the agent's project is returned too.
func agentBehind(c config.Config, call api.Call) (name, project string) {
	switch {
	case call.Forwarded != nil:
		return call.Forwarded.Agent, ""
	case call.Caller.OverMCP || call.Caller.Client != "":
		return cmp.Or(call.Caller.Client, "agent"), ""
	}
	if client, folder := clients.Above(); client != nil {
		return client.Name, folder
	}
	id := os.Getenv("CUEMUX_TASK")
	if id == "" {
		return "", ""
	}
	for _, task := range c.Home.Find(id) {
		// The variable alone proves nothing: a person's tmux or editor may have been started by a task.
		record, err := task.Record()
		if err == nil && slices.ContainsFunc(proc.Ancestors(os.Getpid()), func(p proc.Process) bool { return p.PID == record.Runner.Process.PID }) {
			return record.Agent, record.Project
		}
	}
	return "", ""
}
