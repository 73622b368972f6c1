package shell

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

// globstars holds, for each bash that has been asked, whether it has that option.
var globstars sync.Map

// isLinuxBash reports whether a shell is the distribution's own bash.
func (s Shell) isLinuxBash() bool {
	return runtime.GOOS == "linux" && (s == "/bin/bash" || s == "/usr/bin/bash")
}

// HasGlobstar reports whether a shell is a bash from version 4 on. macOS's own is 3.2.
func (s Shell) HasGlobstar() bool {
	if s.Dialect() != "bash" {
		return false
	}
	if s.isLinuxBash() {
		return true // Every distribution has had one since 2010, and asking costs as much as a command.
	}
	if has, asked := globstars.Load(s); asked {
		return has.(bool)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, string(s), "--norc", "-O", "globstar", "-c", ":")
	ask.Env = []string{}
	_ = ask.Run()
	// Only a non-zero exit means no. A failure to start it says nothing about its version.
	has := ask.ProcessState == nil || ask.ProcessState.ExitCode() <= 0
	if ask.ProcessState != nil && ask.ProcessState.Exited() {
		globstars.Store(s, has)
	}
	return has
}

// OnPath returns the shell of this name on a PATH, or "". An old bash gives way to a newer one further on.
func OnPath(name, path string) (found Shell) {
	for _, dir := range filepath.SplitList(path) {
		candidate := Shell(filepath.Join(dir, name))
		if info, err := os.Stat(string(candidate)); err != nil || !filepath.IsAbs(dir) || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		if name != "bash" || candidate.HasGlobstar() {
			return candidate
		}
		if found == "" {
			found = candidate
		}
	}
	return found
}
