package clients

import "cuemux/orchestrator/internal/sandbox"

// Sandbox reports whether the client's settings confine its own shell in a
// project, and returns the limits that come nearest to that.
func (c *Client) Sandbox(project string) (_ sandbox.Limits, isOn bool) {
	return c.guards.sandbox(c.viewOf(project))
}

// Protected returns the places of all clients, since a command under one could reach another's.
func Protected() (all sandbox.ClientFiles) {
	for _, c := range All {
		own := c.protected()
		all.Folders, all.InProject = append(all.Folders, own.Folders...), append(all.InProject, own.InProject...)
		all.InHome, all.Sockets = append(all.InHome, own.InHome...), append(all.Sockets, own.Sockets...)
	}
	return all
}
