// Package secrets collects what is to be masked: the values of secret variables, of
// the project's .env files and of the usual credential files. It keeps them in memory only.
package secrets

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cuemux/panes/tracked"
	"cuemux/prompts/mask"
)

// Keeper knows the secrets of one process. What it has once learnt it goes on
// masking, since a value stays on screens after its file or variable has changed.
type Keeper struct {
	home         string
	logins       []string
	repositories *lru.Cache[string, *tracked.Repository]

	mu sync.Mutex // guards all below
	// known holds each secret once, oldest first, and seen each variable that has been judged.
	known  []mask.Secret
	listed map[mask.Secret]bool
	seen   map[string]bool
	// files holds the state in which each file and folder was last read.
	files   map[string]stamp
	folders map[string]folder
	walked  map[string]time.Time
	// masker was built from known and shown. It is nil when known has changed since.
	masker *mask.Masker
	shown  []string
}

// mostKnown bounds the memory, and the size of the spec that a runner is sent. Beyond it the oldest
// secrets are dropped.
const mostKnown = 4000

// New returns a keeper for the person whose home folder this is. logins are credential files to
// read besides the usual ones.
func New(home string, logins ...string) *Keeper {
	repositories, _ := lru.New[string, *tracked.Repository](16) // fails only for a size below 1
	k := &Keeper{home: home, logins: logins, repositories: repositories, walked: map[string]time.Time{}}
	k.forgetSources()
	k.listed = map[mask.Secret]bool{}
	return k
}

func (k *Keeper) forgetSources() {
	k.seen, k.files, k.folders = map[string]bool{}, map[string]stamp{}, map[string]folder{}
}

// Scene is where text comes from.
type Scene struct {
	// Project is searched for .env files, and Dir, a command's folder, is looked into.
	Project, Dir string
	// Command may name .env files elsewhere.
	Command string
	// Shown names the variables that are not to be masked.
	Shown []string
}

// Masker brings the secrets up to date, and returns a masker for all of them.
func (k *Keeper) Masker(scene Scene) *mask.Masker {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.seen)+len(k.folders) > 20*mostKnown {
		k.forgetSources()
	}
	for _, path := range k.envFiles(scene) {
		k.read(path, shortName(path, scene.Project, ""), ofEnvFile)
	}
	for _, file := range k.credentialFiles() {
		k.read(file, shortName(file, k.home, "~/"), readCredentials)
	}
	if k.masker == nil || !slices.Equal(k.shown, scene.Shown) {
		k.masker, k.shown = mask.New(k.set(scene.Shown), nil), scene.Shown
	}
	repository, known := k.repositories.Get(scene.Dir)
	if !known {
		repository = tracked.At(scene.Dir)
		k.repositories.Add(scene.Dir, repository)
	}
	return k.masker.Asking(repository.Holds)
}

// Add takes the secrets among NAME=value entries.
func (k *Keeper) Add(env []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, entry := range env {
		if !k.seen[entry] {
			name, value, _ := strings.Cut(entry, "=")
			k.seen[strings.Clone(entry)] = true
			k.add(mask.Judge(name, name, strings.Clone(value), mask.Variable))
		}
	}
}

// Typed adds a password that was typed at a prompt.
func (k *Keeper) Typed(password string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.add(mask.Typed(password))
}

func (k *Keeper) add(secrets []mask.Secret) {
	for _, secret := range secrets {
		if !k.listed[secret] {
			k.known, k.listed[secret], k.masker = append(k.known, secret), true, nil
		}
	}
	if excess := len(k.known) - mostKnown; excess > 0 {
		for _, secret := range k.known[:excess] {
			delete(k.listed, secret)
		}
		k.known = slices.Delete(k.known, 0, excess)
	}
}

func (k *Keeper) set(shown []string) mask.Set {
	set := mask.Set{Shown: slices.Clone(shown)}
	for _, secret := range k.known {
		if name, _, _ := strings.Cut(secret.Source, "@"); slices.Contains(shown, name) {
			set.Shown = append(set.Shown, secret.After+secret.Value)
		} else {
			set.Secrets = append(set.Secrets, secret)
		}
	}
	return set
}

// stamp tells whether a file has changed.
type stamp struct {
	modified time.Time
	size     int64
}

// stampOf returns the zero stamp for a file that may change again within its clock's tick.
func stampOf(info os.FileInfo) stamp {
	const tick = 50 * time.Millisecond
	if time.Since(info.ModTime()).Abs() < tick {
		return stamp{}
	}
	return stamp{info.ModTime(), info.Size()}
}

// read takes the secrets from a file that is new or has changed.
func (k *Keeper) read(path, name string, parse func(name, text string) []mask.Secret) {
	const largest = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest { // some tools serve .env through a named pipe
		return
	}
	if now := stampOf(info); now == (stamp{}) || now != k.files[path] {
		k.files[path] = now
		text, _ := os.ReadFile(path)
		k.add(parse(name, textOf(text)))
	}
}

func shortName(path, root, prefix string) string {
	if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
		return prefix + inside
	}
	return path
}
