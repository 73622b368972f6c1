package conductor

import (
	"context"

	"cuemux/prompts/agents"
)

// Glance returns the lines that a tab shows now. It costs one call, since it
// takes only the backend and target that a listing gave.
func (c *Conductor) Glance(ctx context.Context, on Backend, target string) ([]string, error) {
	for _, b := range c.backends {
		if b.name() != on {
			continue
		}
		screens, err := b.read(ctx, 0, target)
		if shown, there := screens[target]; there || err != nil {
			return agents.NewScreen(shown.text, "").Lines, err
		}
	}
	return nil, errGone
}
