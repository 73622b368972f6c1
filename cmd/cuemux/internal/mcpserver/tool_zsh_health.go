package mcpserver

import (
	"context"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/memory"
	"cuemux/orchestrator/notify/wake"
)

type healthResult struct {
	Status      string            `json:"status"`
	Reasons     []string          `json:"reasons,omitempty"`
	Neverhang   memory.Status     `json:"neverhang"`
	Alan        memory.Stats      `json:"alan"`
	ActiveTasks int               `json:"active_tasks"`
	Backend     string            `json:"backend"`
	Shell       string            `json:"shell"`
	Attach      string            `json:"attach"`
	Preset      string            `json:"preset"`
	Project     string            `json:"project"`
	Wake        wake.State        `json:"wake"`
	Hosts       map[string]string `json:"hosts,omitempty"`
}

var healthTool = tool[hostArg]{
	name:        "zsh_health",
	description: "Report whether cuemux is healthy, its backend and shell, and the command with which a person can watch (attach).",
	effect:      reads,
	run: func(ctx context.Context, c *call, _ hostArg) (any, error) {
		health, err := ask(ctx, c, &api.CheckHealth{})
		if err != nil {
			return nil, err
		}
		result := healthResult{
			Status: "healthy", Reasons: health.Problems, Neverhang: health.Neverhang, Alan: health.Alan,
			ActiveTasks: health.LiveTasks, Backend: health.Backend, Shell: health.Shell, Attach: health.Attach,
			Preset: health.Preset, Project: health.Project, Hosts: health.Hosts, Wake: c.waker.State(c.Caller),
		}
		if result.Wake.Problem != "" {
			result.Reasons = append(result.Reasons, result.Wake.Problem)
		}
		if len(result.Reasons) > 0 {
			result.Status = "degraded"
		}
		return result, nil
	},
}
