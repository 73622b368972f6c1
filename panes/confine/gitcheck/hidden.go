package gitcheck

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A hidden file that git tracks, such as .env.example, looks like a device inside. Git would call it
// modified, and fail at every diff, `add -A` and stash. So one that was unchanged when the command
// started is marked skip-worktree while git runs. One that has changed still stops git as a whole.

// lookers and stagers are the verbs that compare the worktree, but that no check applies to.
var (
	lookers = []string{"status", "diff", "describe", "grep", "diff-index", "diff-files"}
	stagers = []string{"add", "commit"}
)

// StampOf returns what git's index holds of a file for as long as that is unchanged.
func StampOf(info fs.FileInfo) string {
	return fmt.Sprintf("%d:%d %d", info.ModTime().Unix(), info.ModTime().Nanosecond(), info.Size())
}

func hasStamp(p Path) bool { return p.Stamp != "" }

// indexEntry matches a file without marks in the output of `ls-files -z -v --debug`.
const indexEntry = `(?m)^H ([^\x00]+)\x00.*\n  mtime: (\S+)\n.*\n.*\n  size: (\d+)`

// unchangedHidden returns the hidden files that are as git's index has them, from the worktree's root.
func (c *call) unchangedHidden() (files []string) {
	stamps, args := map[string]string{}, []string{"ls-files", "-z", "-v", "--debug", "--full-name", "--"}
	for _, p := range c.protected {
		if name, inside := strings.CutPrefix(p.Name, c.root+"/"); inside && hasStamp(p) {
			stamps[name], args = p.Stamp, append(args, ":(top,literal)"+name)
		}
	}
	if len(stamps) == 0 {
		return nil
	}
	for _, entry := range regexp.MustCompile(indexEntry).FindAllStringSubmatch(c.output(args...), -1) {
		if stamps[entry[1]] == entry[2]+" "+entry[3] {
			files = append(files, entry[1])
		}
	}
	return files
}

// passOverHidden marks those files, and returns what takes the marks off, or nil if there are none.
func (c *call) passOverHidden() (restore func()) {
	if slices.Contains([]string{"clean", "worktree", "config", "remote", "push", "rm"}, c.verb) { // which need no marks, or refuse a marked file
		return nil
	}
	// The note lets the next call take off the marks of one that was killed.
	note := filepath.Join(c.gitDir, "cuemux-skipped")
	looks := slices.Contains(lookers, c.verb)
	if left, err := os.ReadFile(note); err == nil && !looks && c.mark("--no-skip-worktree", names(string(left))) {
		_ = os.Remove(note)
	}
	files := c.unchangedHidden()
	if len(files) == 0 {
		return nil
	}
	if looks { // A pager may keep these running, so the marks go into a copy.
		if restore = c.useCopyOfIndex(); restore != nil {
			c.mark("--skip-worktree", files)
		}
		return restore
	}
	if os.WriteFile(note, []byte(strings.Join(files, "\x00")), 0o666) != nil {
		return nil
	}
	c.mark("--skip-worktree", files)
	return func() {
		// A task that is being ended signals each new process too. Git inherits this, except while
		// it holds the index's lock.
		signal.Ignore(syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
		for try := range 10 {
			if c.mark("--no-skip-worktree", files) {
				_ = os.Remove(note)
				return
			}
			time.Sleep(time.Duration(try) * 10 * time.Millisecond) // another git may have that lock
		}
	}
}

// mark sets or clears a flag on those of the files that the index still has.
func (c *call) mark(flag string, files []string) (done bool) {
	args := []string{"ls-files", "-z", "--"}
	for _, file := range files {
		args = append(args, ":(top,literal)"+file)
	}
	git := exec.Command(c.git, slices.Concat(c.globals, []string{"update-index", flag, "-z", "--stdin"})...)
	listed, err := exec.Command(c.git, slices.Concat(c.globals, args)...).Output()
	git.Stdin = bytes.NewReader(listed)
	return err == nil && git.Run() == nil
}

// useCopyOfIndex keeps the index's time, by which git knows which entries it cannot trust.
func (c *call) useCopyOfIndex() (remove func()) {
	index := c.output("rev-parse", "--path-format=absolute", "--git-path", "index")
	info, err := os.Stat(index)
	if err != nil {
		return nil
	}
	data, err := os.ReadFile(index)
	if err != nil {
		return nil
	}
	folder, err := os.MkdirTemp("", "cuemux-index")
	if err != nil {
		return nil
	}
	remove, copied := func() { _ = os.RemoveAll(folder) }, filepath.Join(folder, "index")
	if os.WriteFile(copied, data, 0o600) != nil || os.Chtimes(copied, info.ModTime(), info.ModTime()) != nil {
		remove()
		return nil
	}
	_ = os.Setenv("GIT_INDEX_FILE", copied)
	return remove
}
