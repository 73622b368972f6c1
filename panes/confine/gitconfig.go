package confine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// gitConfig lets `git push -u`, a checkout of a remote's branch and `git submodule update --init`
// do all of their work, though git's config can name programs and must not be writable. In the
// sandbox, the file is a link to a copy. The runner writes a harmless change of the copy to the
// real file, and reverts any other.
type gitConfig struct {
	path, copy, link string
	// agreed is the text of both the file and the copy after the last sync.
	agreed string
}

func (s *Sandbox) copyConfigs() error {
	if s.own == "" {
		return nil
	}
	for i, path := range s.plan.GitConfigs {
		// The copy lies beside the file, so that `cp -r` and tar take a repository whole.
		name := "config.sandbox-" + filepath.Base(s.own)
		c := &gitConfig{path: existing(path), link: filepath.Join(s.own, "git-config-"+strconv.Itoa(i))}
		c.copy = filepath.Join(filepath.Dir(c.path), name)
		var err error
		if c.agreed, err = readRegular(c.path); err != nil || !slices.ContainsFunc(s.plan.Write, func(dir string) bool { return Within(path, dir) }) {
			continue
		}
		if err := os.Symlink(name, c.link); err != nil {
			return err
		}
		if c.setCopy(c.agreed) == nil { // Otherwise git could not write there anyway.
			s.configs = append(s.configs, c)
		}
	}
	return nil
}

// isConfig reports whether a path is one of git's configs, or its copy.
func (s *Sandbox) isConfig(path string) bool {
	return slices.ContainsFunc(s.configs, func(c *gitConfig) bool { return c.path == path || c.copy == path })
}

func (s *Sandbox) configAt(path string) *gitConfig {
	if i := slices.IndexFunc(s.configs, func(c *gitConfig) bool { return c.path == path }); i >= 0 {
		return s.configs[i]
	}
	return nil
}

// syncConfigs needs mu held.
func (s *Sandbox) syncConfigs() {
	for _, c := range s.configs {
		if err := c.sync(); err != nil && s.refused == nil {
			s.refused = fmt.Errorf("its change to %s was taken back: %w", c.path, err)
		}
	}
}

func (c *gitConfig) sync() (err error) {
	outside, unreadable := readRegular(c.path)
	if unreadable != nil {
		return nil //nolint:nilerr // the repository is gone
	}
	inside, unreadable := readRegular(c.copy)
	if unreadable != nil { // It was removed. A new one would keep the person's `rm -r .git` from finishing.
		return nil //nolint:nilerr // as above
	}
	switch {
	case inside == outside, inside == c.agreed:
	case !isHarmless(c.agreed, inside):
		err = errors.New("the sandbox protects git's config, and lets only a branch's upstream and a submodule's URL into it")
	default:
		if err = c.save(inside); err == nil {
			outside = inside
		}
	}
	if c.agreed = outside; inside != outside {
		err = errors.Join(err, c.setCopy(outside))
	}
	return err
}

// setCopy leaves the copy without write permission, so that `echo >>` fails as on
// any protected file. Git replaces it by rename.
func (c *gitConfig) setCopy(text string) error { return replaceFile(c.copy, text, 0o400) }

// save writes in place, under git's own lock. A rename would lift the protection
// for a moment, which a command could bring about at will.
func (c *gitConfig) save(text string) error {
	lock, err := os.OpenFile(c.path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(lock.Name())
	defer lock.Close()
	if now, _ := readRegular(c.path); now != c.agreed {
		return errors.New("another program changed the file at the same time")
	}
	file, err := os.OpenFile(c.path, os.O_WRONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		_, _ = file.WriteAt([]byte(c.agreed), 0) // as on a full disk, where the old text still fits
		return errors.Join(err, file.Truncate(int64(len(c.agreed))))
	}
	return file.Truncate(int64(len(text)))
}

func readRegular(path string) (string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	const most = 4 << 20
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > most {
		return "", fmt.Errorf("%s is not a small regular file", path)
	}
	text, err := io.ReadAll(io.LimitReader(file, most))
	return string(text), err
}

// configPatterns match lines only in the form that git itself writes. Every other line must stay
// unchanged, so a line that git would parse differently cannot slip through.
var configPatterns = sync.OnceValue(func() (p struct{ header, branch, remote, submodule *regexp.Regexp }) {
	const plain = `[^"\\\x00-\x1f]`
	const value = `(` + plain + `*|"` + plain + `*")`
	p.header = regexp.MustCompile(`^\[(\w+)(?: "(` + plain + `*)")?\]$`)
	p.branch = regexp.MustCompile(`^\t(merge|rebase|description|vscode-merge-base|gh-merge-base|github-pr-[a-z-]+) = ` + value + `$`)
	p.remote = regexp.MustCompile(`^\t(?:remote|pushRemote) = (` + plain + `+)$`)
	p.submodule = regexp.MustCompile(`^\t(url|active) = ` + value + `$`)
	return p
})

// isHarmless reports whether two configs differ only in what branches track and
// where submodules are.
func isHarmless(before, after string) bool {
	// A branch's remote may also be a path, to a repository with hooks.
	isRemote := func(name string) bool { return name == "." || strings.Contains(before, "\n[remote \""+name+"\"]\n") }
	return slices.Equal(harmfulLines(before, isRemote), harmfulLines(after, isRemote))
}

// harmfulLines returns the lines that may matter, each with its section's header.
func harmfulLines(text string, isRemote func(string) bool) (lines []string) {
	p := configPatterns()
	var header, section string
	// A line that ends in a backslash goes on, so it is judged with the next.
	for line := range strings.SplitSeq(strings.NewReplacer("\\\n", "\x00n", "\\\r\n", "\x00r", "\x00", "\x000").Replace(text), "\n") {
		if found := p.header.FindStringSubmatch(line); found != nil {
			header, section = line, found[1]
			continue
		}
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			header, section = line, ""
		}
		remote := p.remote.FindStringSubmatch(line)
		switch {
		case line == "":
		case section == "branch" && (p.branch.MatchString(line) || remote != nil && isRemote(remote[1])):
		case section == "submodule" && p.submodule.MatchString(line) && !strings.Contains(line, "::"):
		default:
			lines = append(lines, header+"\n"+line)
		}
	}
	return lines
}
