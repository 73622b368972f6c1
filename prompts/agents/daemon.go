package agents

import (
	"strings"
	"sync"
)

// builtInProfiles is loaded on first use, since most processes never need it.
var builtInProfiles = sync.OnceValue(func() Profiles {
	profiles, _ := Load(nil)
	return profiles
})

// IsSharedDaemon reports whether these are the arguments of a daemon that serves
// all of a user's instances of an agent.
func IsSharedDaemon(args []string) bool {
	line := strings.Join(args, " ")
	return builtInProfiles().first(func(p *Profile) bool { return p.rules.Daemon.matches(line) }) != nil
}

// SharesDaemon reports whether the agent may run its turns and MCP servers in
// such a daemon, outside its tab.
func (p *Profile) SharesDaemon() bool { return p != nil && p.rules.Daemon.re != nil }

// NoDaemonFlag returns the flag that keeps the agent's work in its own tab, or "".
func (p *Profile) NoDaemonFlag() string {
	if p == nil {
		return ""
	}
	return p.rules.NoDaemon
}

// StopCommand returns what to type to end the commands that the daemon runs for
// this agent, or "".
func (p *Profile) StopCommand() string {
	if p == nil {
		return ""
	}
	return p.rules.StopCommand
}
