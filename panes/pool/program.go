package pool

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"cuemux/panes/tmux"
)

// program is the running binary.
type program struct {
	name string
	file os.FileInfo
}

func thisProgram() program {
	name, _ := os.Executable()
	file, _ := os.Stat(name)
	return program{name, file}
}

// path returns the binary's path. On Linux it leads to this version even after an
// upgrade has replaced the file.
func (p program) path() string {
	now, err := os.Stat(p.name)
	if isUnchanged := err == nil && p.file != nil && os.SameFile(now, p.file); !isUnchanged {
		running := "/proc/" + strconv.Itoa(os.Getpid()) + "/exe"
		if _, err := os.Stat(running); err == nil {
			return running
		}
	}
	return p.name
}

// runnerEnv returns a runner's own environment. An empty value hides the one
// that the tmux server may have.
func runnerEnv() []string {
	env := []string{"GOMAXPROCS=2"}
	for _, name := range []string{"HOME", "PATH", "CUEMUX_EVIDENCE", "GORACE", "CUEMUX_TMUX"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env
}

// fileLimit gives a pane the limit on open files with which this process was started. Go raises
// the limit at start-up and restores it only for children, so the original has to be read from a
// child.
var fileLimit = sync.OnceValue(func() string {
	limit, _ := exec.Command("/bin/sh", "-c", "ulimit -Sn").Output()
	return tmux.FileLimitVariable + "=" + strings.TrimSpace(string(limit))
})
