package login

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/prompts"
)

// exportLimit bounds one run of direnv, which may have to build a Nix shell.
const exportLimit = 10 * time.Minute

// FindEnvrc returns the nearest .envrc from a folder upwards, or "".
func FindEnvrc(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir + "/.envrc"); err == nil {
			return filepath.Join(dir, ".envrc")
		} else if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Direnv runs direnv once for each .envrc, and again when a file that it watches
// has changed. The zero value is ready to use.
type Direnv struct {
	mu      sync.Mutex // guards exports
	exports *lru.Cache[string, *export]
}

// export is one run of `direnv export`. Its fields are set when done is closed.
type export struct {
	done chan struct{}
	// changes holds each variable's new value, or nil to unset it.
	changes map[string]*string
	err     error
	// watched holds the modification time of each file that the result depends on.
	watched map[string]time.Time
}

// Apply returns env as an .envrc changes it. It waits until wait ends; direnv then
// goes on until life ends, and a later call gets its result.
func (d *Direnv) Apply(life, wait context.Context, program, envrc string, env []string) ([]string, error) {
	e := d.current(life, program, envrc, env)
	select {
	case <-e.done:
	case <-wait.Done():
		return env, errors.New("direnv is still loading it")
	}
	if e.err != nil {
		return env, e.err
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, changed := e.changes[name]
		return changed
	})
	for name, value := range e.changes {
		if value != nil {
			env = append(env, name+"="+*value)
		}
	}
	return env, nil
}

func (d *Direnv) current(life context.Context, program, envrc string, env []string) *export {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.exports == nil {
		d.exports, _ = lru.New[string, *export](32) // fails only for a size below 1
	}
	if e, known := d.exports.Get(envrc); known && !e.outdated() {
		return e
	}
	e := &export{done: make(chan struct{})}
	d.exports.Add(envrc, e)
	go e.run(life, program, envrc, env)
	return e
}

func (e *export) outdated() bool {
	select {
	case <-e.done:
	default:
		return false
	}
	for path, then := range e.watched {
		if !modified(path).Equal(then) {
			return true
		}
	}
	return false
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

func (e *export) run(life context.Context, program, envrc string, env []string) {
	defer close(e.done)
	ctx, cancel := context.WithTimeout(life, exportLimit)
	defer cancel()
	e.watched = map[string]time.Time{envrc: modified(envrc)}
	var stderr bytes.Buffer
	cmd := detached(ctx, program, "export", "json")
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Dir(envrc), env, &stderr
	out, err := cmd.Output()
	_ = json.Unmarshal(out, &e.changes) // it prints nothing where nothing changes
	if bytes.Contains(stderr.Bytes(), []byte("is blocked")) {
		e.err = errors.New("it is not allowed; the person can allow it with `direnv allow`")
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		e.err = fmt.Errorf("direnv failed (%w): %s", err, prompts.Printable(lines[len(lines)-1], 200))
	}
	watches := e.changes["DIRENV_WATCHES"]
	for _, entry := range env {
		if inherited, found := strings.CutPrefix(entry, "DIRENV_WATCHES="); found && watches == nil {
			watches = &inherited
		}
	}
	if watches != nil {
		for _, path := range watchedPaths(*watches) {
			if path != envrc {
				e.watched[path] = modified(path)
			}
		}
	}
}

// watchedPaths decodes DIRENV_WATCHES: base64 of zlib of JSON. It names the file
// that `direnv allow` writes too.
func watchedPaths(encoded string) (paths []string) {
	list, err := zlib.NewReader(base64.NewDecoder(base64.URLEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil
	}
	var files []struct{ Path string }
	_ = json.NewDecoder(list).Decode(&files)
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}
