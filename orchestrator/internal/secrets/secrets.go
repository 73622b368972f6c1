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
	// inUse holds the secrets that are never dropped: those that each file had when it was last
	// read, and under "" the lasting variables and the typed passwords.
	inUse map[string][]mask.Secret
	// afterTrim is the length of known after the latest trim.
	afterTrim int
	// envTexts holds each .env file, and overwritten those that are yet to be reported.
	envTexts    map[string]envFile
	overwritten []Overwritten
	// files holds the state in which each file and folder was last read.
	files   map[string]stamp
	folders map[string]folder
	walked  map[string]time.Time
	// masker was built from known and shown. It is nil when known has changed since.
	masker *mask.Masker
	shown  []string
}

// mostKnown bounds the memory, and the size of the spec that a runner is sent. It counts only the
// secrets that are not in use, of which the oldest are dropped.
const mostKnown = 4000

// New returns a keeper for the person whose home folder this is. logins are credential files to
// read besides the usual ones.
func New(home string, logins ...string) *Keeper {
	repositories, _ := lru.New[string, *tracked.Repository](16) // fails only for a size below 1
	k := &Keeper{home: home, logins: logins, repositories: repositories, walked: map[string]time.Time{}}
	k.forgetSources()
	k.listed, k.inUse, k.envTexts = map[mask.Secret]bool{}, map[string][]mask.Secret{}, map[string]envFile{}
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
		k.readEnvFile(path, shortName(path, scene.Project, ""))
	}
	for _, path := range k.credentialFiles() {
		k.read(path, func(text string) []mask.Secret { return readCredentials(shortName(path, k.home, "~/"), text) })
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

// AddLasting is Add for variables that are given only once, and hold as long as the process.
func (k *Keeper) AddLasting(env []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, entry := range env {
		k.seen[entry] = true
		k.addLasting(ofVariable(entry))
	}
}

func (k *Keeper) addLasting(secrets []mask.Secret) {
	k.inUse[""] = append(k.inUse[""], secrets...)
	k.add(secrets)
}

func ofVariable(entry string) []mask.Secret {
	name, value, _ := strings.Cut(entry, "=")
	return mask.Judge(name, name, strings.Clone(value), mask.Variable)
}

// Add takes the secrets among a command's NAME=value entries.
func (k *Keeper) Add(env []string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.trim() // first, so that none of these is dropped
	for _, entry := range env {
		if !k.seen[entry] {
			k.seen[strings.Clone(entry)] = true
			k.add(ofVariable(entry))
		}
	}
}

// Typed adds a password that was typed at a prompt.
func (k *Keeper) Typed(password string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.addLasting(mask.Typed(password))
}

func (k *Keeper) add(secrets []mask.Secret) {
	for _, secret := range secrets {
		if !k.listed[secret] {
			k.known, k.listed[secret], k.masker = append(k.known, secret), true, nil
		}
	}
}

// trim drops the oldest secrets that are not in use. A variable among them is learnt again when a
// command next has it.
func (k *Keeper) trim() {
	if len(k.known) <= max(mostKnown, k.afterTrim) {
		return
	}
	inUse := map[mask.Secret]bool{}
	for _, secrets := range k.inUse {
		for _, secret := range secrets {
			inUse[secret] = true
		}
	}
	excess := len(k.known) - len(inUse) - mostKnown
	if excess > 0 {
		k.seen, k.masker = map[string]bool{}, nil
	}
	k.known = slices.DeleteFunc(k.known, func(secret mask.Secret) bool {
		if excess <= 0 || inUse[secret] {
			return false
		}
		excess--
		delete(k.listed, secret)
		return true
	})
	k.afterTrim = len(k.known)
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

// read takes the secrets from a file that is new or has changed, and returns its bytes if so.
func (k *Keeper) read(path string, parse func(text string) []mask.Secret) (data []byte, modified time.Time) {
	const largest = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest { // some tools serve .env through a named pipe
		return nil, modified
	}
	if now := stampOf(info); now == (stamp{}) || now != k.files[path] {
		k.files[path] = now
		data, _ = os.ReadFile(path)
		k.inUse[path] = parse(textOf(data))
		k.add(k.inUse[path])
	}
	return data, info.ModTime()
}

func shortName(path, root, prefix string) string {
	if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
		return prefix + inside
	}
	return path
}
