package mcpserver

import (
	"context"

	"cuemux/cmd/cuemux/internal/hosts"
	"cuemux/cmd/cuemux/internal/wake"
	"cuemux/orchestrator"
	"cuemux/orchestrator/memory"
)

type healthResult struct {
	Status      string                 `json:"status"`
	Reasons     []string               `json:"reasons,omitempty"`
	Neverhang   memory.Status          `json:"neverhang"`
	Alan        memory.Stats           `json:"alan"`
	ActiveTasks int                    `json:"active_tasks"`
	Backend     orchestrator.Backend   `json:"backend"`
	Shell       string                 `json:"shell"`
	Attach      string                 `json:"attach"`
	Preset      orchestrator.Preset    `json:"preset"`
	Project     string                 `json:"project"`
	Wake        wake.State             `json:"wake"`
	Hosts       map[string]hosts.State `json:"hosts,omitempty"`
}

var healthTool = tool[struct{}]{
	name:        "zsh_health",
	description: "Report whether cuemux is healthy, its backend and shell, and the command with which a person can watch (attach).",
	effect:      reads,
	run: func(ctx context.Context, s *services, _ struct{}) (any, error) {
		health := s.tasks.Health(ctx)
		result := healthResult{
			Status: "healthy", Reasons: append(health.Problems, s.repls.Problems()...),
			Neverhang: health.Memory.Neverhang, Alan: health.Memory.Alan,
			ActiveTasks: health.LiveTasks, Backend: health.Backend, Shell: health.Shell, Attach: health.Attach,
			Preset: s.config.Preset, Project: s.config.Project, Hosts: s.router.hostStates(),
		}
		result.Wake = s.waker.State(orchestrator.CallerOf(ctx))
		if result.Wake.Problem != "" {
			result.Reasons = append(result.Reasons, result.Wake.Problem)
		}
		if _, err := s.config.Rules(orchestrator.CallerOf(ctx).Client); err != nil { // it reads the settings file too
			result.Reasons = append(result.Reasons, "nothing is run or typed until the settings are fixed: "+err.Error())
		}
		if len(result.Reasons) > 0 {
			result.Status = "degraded"
		}
		return result, nil
	},
}
