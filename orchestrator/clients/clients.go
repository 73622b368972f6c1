// Package clients holds what cuemux knows of the programs that call it.
//
// Each client has one entry, in the file with its name. Code that the entry needs
// is in files that start with that name. No other package knows where a client keeps
// its files or how it is woken.
package clients

import (
	"os"
	"path/filepath"
	"slices"

	"cuemux/orchestrator/config"
	"cuemux/orchestrator/internal/sandbox"
)

// Client is a coding agent, as a caller of cuemux.
type Client struct {
	// Name is that of its program, and MCPName the one that it gives to a server.
	Name, MCPName string
	// folder returns where it keeps its settings and conversations, under some environment.
	folder func(getenv func(string) string) string
	// login is the file in that folder that holds its credentials.
	login string
	// guards finds the limits that it sets on its own shell.
	guards guards
	// protected returns its places that every sandbox guards, besides its folder.
	protected func() sandbox.ClientFiles
	// NewWaker is nil for a client that cannot be woken.
	NewWaker func(config.Config) Waker
	// CarriesFolder says that its own shell starts each command where the last one ended.
	// Package claudecwd follows that.
	CarriesFolder bool
	// MayUseDaemon says that its servers may run in a process that belongs to no terminal.
	MayUseDaemon bool
	// CancelsSilently says that it tells a server nothing when the person interrupts a call.
	CancelsSilently bool
	// LimitsCalls says that it gives up on a call soon after [config.MaxWait].
	LimitsCalls bool
	// CutsFormMessage says that it shows only the first rows of a form's message,
	// but all of a field's description.
	CutsFormMessage bool
	// SubmitsFormAtOnce says that its form has no button to accept: Return picks a
	// field's value and sends it.
	SubmitsFormAtOnce bool
}

// All lists the clients.
var All = []*Client{Claude, Codex, Gemini}

// Calling returns the client that gives this name to a server, or nil.
func Calling(mcpName string) *Client {
	at := slices.IndexFunc(All, func(c *Client) bool { return c.MCPName == mcpName || c.Name == mcpName })
	if at < 0 {
		return nil
	}
	return All[at]
}

// Folder returns where the client keeps its files, if it runs in this process's environment.
func (c *Client) Folder() string { return c.folder(os.Getenv) }

// LoginFiles returns the files in which the clients keep their credentials: in the folders
// that this process's variables name, and in the usual ones, which may hold another login.
func LoginFiles() (paths []string) {
	onlyHome := func(name string) string { return map[string]string{"HOME": os.Getenv("HOME")}[name] }
	for _, c := range All {
		paths = append(paths, filepath.Join(c.folder(onlyHome), c.login), filepath.Join(c.Folder(), c.login))
	}
	return slices.Compact(paths)
}

// FolderUnder is Folder for another environment, such as a running agent's.
func (c *Client) FolderUnder(getenv func(string) string) string { return c.folder(getenv) }
