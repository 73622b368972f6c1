package clients

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/panes/proc"
	"cuemux/prompts"
)

// clientProcess is the agent program that started this process.
type clientProcess struct {
	pid  int
	args []string
}

// launchers may stand between a client and what it starts, as shells may.
var launchers = []string{"env", "timeout", "nice", "caffeinate", "direnv", "mise", "sudo"}

// findClient returns the process that started this one, if it runs the named program by
// itself or in an interpreter, and else the parent. An agent further up is not the client.
func findClient(program string) (_ clientProcess, found bool) {
	isProgram := func(path string) bool {
		name := filepath.Base(path)
		return name == program || strings.HasPrefix(name, program+".") || strings.HasPrefix(name, program+"-") ||
			strings.Contains(path, "/"+program+"/versions/") || strings.HasSuffix(path, "/"+program+"-code/cli.js")
	}
	for _, p := range proc.Ancestors(os.Getpid()) {
		args := proc.Args(p.PID)
		if p.Name == program || slices.ContainsFunc(args[:min(len(args), 2)], isProgram) {
			return clientProcess{p.PID, args}, true
		}
		// On Linux a script's process is named after the script, and not after its shell.
		isShell := prompts.IsShell(p.Name) || len(args) > 0 && prompts.IsShell(filepath.Base(args[0]))
		if !isShell && !slices.Contains(launchers, p.Name) {
			break
		}
	}
	return clientProcess{os.Getppid(), proc.Args(os.Getppid())}, false
}

// Process returns the client that started this process, past any shell or launcher.
func Process() proc.Identity {
	for _, p := range proc.Ancestors(os.Getpid()) {
		if !prompts.IsShell(p.Name) && !slices.Contains(launchers, p.Name) {
			return p.Identity()
		}
	}
	return proc.Identity{}
}

// Above returns the client whose own shell runs this process, and the folder that it works in, or nil.
func Above() (_ *Client, folder string) {
	for _, client := range All {
		if process, found := findClient(client.Name); found {
			folder, _ = filepath.EvalSymlinks(proc.Folder(process.pid))
			return client, folder
		}
	}
	return nil, ""
}

// PID returns the client's process, supposing that it has started this one.
func (c *Client) PID() int {
	process, _ := findClient(c.Name)
	return process.pid
}
