// Package tracked asks git whether a repository holds some texts.
//
// Git is asked only once something looks like a secret, which is rare, so that
// ordinary commands pay nothing. In any doubt a text counts as not tracked.
package tracked

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

const (
	// git may run for at most budget in each period. Its answers are cached for that period.
	budget, period = 3 * time.Second, 30 * time.Second
	// historyTime is how long the past is searched, from the newest commit back.
	historyTime = time.Second
)

// Repository is the one that holds a folder. It is safe for concurrent use.
type Repository struct {
	dir string

	mu      sync.Mutex // guards all below, and is held while git runs
	since   time.Time
	spent   time.Duration
	answers map[question]bool
}

type question struct {
	text string
	ever bool
}

// At returns the repository of a folder, which need not be in one.
func At(dir string) *Repository { return &Repository{dir: dir} }

// Holds returns those of some one-line texts that are in a tracked file or, with ever, were in one.
func (r *Repository) Holds(texts []string, ever bool) (held []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) > period {
		r.since, r.spent, r.answers = time.Now(), 0, map[question]bool{}
	}
	var open []string
	for _, text := range texts {
		if holds, asked := r.answers[question{text, ever}]; holds {
			held = append(held, text)
		} else if !asked {
			open = append(open, text)
		}
	}
	if len(open) == 0 || r.spent >= budget {
		return held
	}
	// The index, not the files: a key that was just pasted into one is still a secret.
	found := r.search(open, budget-r.spent, "grep", "--cached", "--no-color", "--no-textconv", "-IhF", "-f", "-", "--", ":/")
	if ever && len(found) < len(open) {
		for text := range r.search(open, historyTime, "log", "--patch", "--no-color", "--no-textconv", "--no-ext-diff", "--no-show-signature", "--format=", "HEAD") {
			found[text] = true
		}
	}
	for _, text := range open {
		if r.answers[question{text, ever}] = found[text]; found[text] {
			held = append(held, text)
		}
	}
	return held
}

// search returns the texts that git prints. They go to its stdin, where no list of
// processes shows them. No program that the repository's own settings name is run.
func (r *Repository) search(texts []string, limit time.Duration, args ...string) map[string]bool {
	began := time.Now()
	defer func() { r.spent += time.Since(began) }()
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	git := exec.CommandContext(ctx, "git", append([]string{"--no-pager", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"}, args...)...)
	git.Dir, git.Stdin = r.dir, strings.NewReader(strings.Join(texts, "\n")+"\n")
	git.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0"}
	found := map[string]bool{}
	out, err := git.StdoutPipe()
	if err != nil || git.Start() != nil {
		return found
	}
	const block, overlap = 256 << 10, 16 << 10
	buffer := make([]byte, block)
	for kept := 0; err == nil && len(found) < len(texts) && ctx.Err() == nil; kept = copy(buffer, buffer[block-overlap:]) {
		var n int
		n, err = io.ReadFull(out, buffer[kept:])
		for _, text := range texts {
			if bytes.Contains(buffer[:kept+n], []byte(text)) {
				found[text] = true
			}
		}
	}
	cancel()
	_ = git.Wait() // In a runner, which reaps every child, this may find none.
	return found
}
