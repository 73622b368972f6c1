package wake

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuemux/panes/proc"
)

// clientProcess is the agent program that started this process.
type clientProcess struct {
	pid  int
	args []string
}

// findClient returns the nearest ancestor that runs the named program, by itself or
// in an interpreter. Without one it returns the parent.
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
	}
	return clientProcess{os.Getppid(), proc.Args(os.Getppid())}, false
}
