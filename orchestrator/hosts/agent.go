package hosts

import (
	"crypto/rand"
	"os"

	"cuemux/store"
)

// forwardedAgent gives the ssh agent that a link forwards a name that outlasts the
// link. A task or a worker then finds the agent of whichever link is up.
type forwardedAgent struct {
	// socket is this link's own, and name the symbolic link to it. Both are "" without an agent.
	socket, name string
}

const agentVariable = "SSH_AUTH_SOCK"

// keepAgent points the name at this link's agent, and puts it in this process's environment.
func keepAgent(home store.Home, nearMachine string) forwardedAgent {
	a := forwardedAgent{socket: os.Getenv(agentVariable)}
	if a.socket == "" || os.Getenv("SSH_CONNECTION") == "" {
		return forwardedAgent{}
	}
	var err error
	if a.name, err = home.ControlSocket("agent of " + nearMachine); err != nil || a.point() != nil {
		return forwardedAgent{}
	}
	_ = os.Setenv(agentVariable, a.name)
	return a
}

// renew takes the name back if it leads to a link that has ended.
func (a forwardedAgent) renew() {
	if _, err := os.Stat(a.name); a.name != "" && err != nil {
		_ = a.point()
	}
}

func (a forwardedAgent) point() error {
	draft := a.name + "." + rand.Text()[:8]
	if err := os.Symlink(a.socket, draft); err != nil {
		return err
	}
	return os.Rename(draft, a.name)
}
