package orchestrator

import (
	"context"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
)

// health joins what each part finds wrong.
func (l *Local) health(ctx context.Context, call api.Call) api.Health {
	health := l.Tasks.Health(ctx)
	health.Problems = append(health.Problems, l.repls.Problems()...)
	if _, err := guard.Resolve(l.Config, call); err != nil {
		health.Problems = append(health.Problems, err.Error())
	}
	return health
}

func (l *Local) resetCircuit(command string) api.CircuitsReset {
	count, err := l.Tasks.Memory().Reset(command)
	if err != nil {
		return api.CircuitsReset{Count: count, Unsaved: err.Error()}
	}
	return api.CircuitsReset{Count: count}
}
