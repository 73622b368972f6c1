package clients

import "cuemux/orchestrator/internal/sandbox"

// Sandbox reports whether the client's settings confine its own shell in a
// project, and returns the limits that come nearest to that.
func (c *Client) Sandbox(project string) (_ sandbox.Limits, isOn bool) {
	return c.guards.sandbox(c.viewOf(project))
}
