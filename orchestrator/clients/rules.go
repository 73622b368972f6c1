package clients

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cuemux/orchestrator/internal/environ"
	"cuemux/orchestrator/internal/rules"
	"cuemux/orchestrator/internal/sandbox"
)

// guards is how one client's limits on its own shell are found.
type guards struct {
	// settings returns its settings files, the lowest in precedence first.
	settings func(view) []SettingsFile
	// rules adds the rules of each of its files.
	rules func(view, *ruleReader)
	// sandbox returns the limits of its own shell, if that is confined.
	sandbox func(view) (_ sandbox.Limits, isOn bool)
	// unread names the limits that it has, and that cuemux cannot apply.
	unread func(view) []string
	// environment is nil if its commands get all variables.
	environment func(view) *environ.Policy
}

// Rules returns the deny and ask rules that the client has for its own shell in a project. A rule
// that denies that shell as a whole is left out, since that is how a person makes the agent use
// cuemux instead.
//
// Like the client, it goes on past a file that has a mistake. The rules that can be read from that
// file apply, and mistakes says what could not be read.
func (c *Client) Rules(project string) (sets []rules.Set, mistakes []string) {
	r := &ruleReader{project: project}
	c.guards.rules(c.viewOf(project), r)
	for i := range r.fallbacks {
		r.fallbacks[i].Unless = r.allowed
	}
	if fallbacks, _ := rules.Compile(r.fallbacks); len(fallbacks) > 0 { // these globs are cuemux's own, so they compile
		r.sets = append(r.sets, fallbacks)
	}
	return r.sets, r.mistakes
}

// Unread names what limits the client's own shell in a project, and does not hold in cuemux.
func (c *Client) Unread(project string) []string { return c.guards.unread(c.viewOf(project)) }

// Environment returns the client's policy on variables in a project, or nil if it has none.
func (c *Client) Environment(project string) *environ.Policy {
	if c.guards.environment == nil {
		return nil
	}
	return c.guards.environment(c.viewOf(project))
}

// fileRules is what one file says.
type fileRules struct {
	list []rules.Rule
	// fallbacks hold for the commands that no allow rule covers, and allowed has
	// the globs of those rules. That is all that an allow rule does here.
	fallbacks []rules.Rule
	allowed   []string
	mistakes  []error
}

// ruleReader gathers the rules of a client's files.
type ruleReader struct {
	project   string
	sets      []rules.Set
	fallbacks []rules.Rule
	allowed   []string
	mistakes  []string
}

// compiled holds a compiledFile for each file and project. Comparing texts,
// unlike comparing times, misses no quick edit.
var compiled sync.Map

type compiledFile struct {
	fileRules
	text []byte
	set  rules.Set
}

func (r *ruleReader) add(parse func(SettingsFile) fileRules, files ...SettingsFile) {
	for _, file := range files {
		key := [2]string{file.Path, r.project}
		known, _ := compiled.Load(key)
		c, isKnown := known.(compiledFile)
		if file.Err != nil {
			c = compiledFile{fileRules: fileRules{mistakes: []error{file.Err}}}
		} else if !isKnown || !bytes.Equal(c.text, file.Text) {
			c = compiledFile{fileRules: parse(file), text: file.Text}
			var unusable error
			if c.set, unusable = rules.Compile(c.list); unusable != nil {
				c.mistakes = append(c.mistakes, unusable)
			}
			compiled.Store(key, c)
		}
		if len(c.set) > 0 {
			r.sets = append(r.sets, c.set)
		}
		r.fallbacks, r.allowed = append(r.fallbacks, c.fallbacks...), append(r.allowed, c.allowed...)
		for _, mistake := range c.mistakes {
			r.mistakes = append(r.mistakes, fmt.Sprintf("%s: %s", file.Path, strings.TrimPrefix(mistake.Error(), file.Path+": ")))
		}
	}
	r.mistakes = slices.Compact(r.mistakes)
}

func (f *fileRules) mistake(err error) {
	if err != nil {
		f.mistakes = append(f.mistakes, err)
	}
}

// hookEntry is one entry of an event's hooks, which all three clients write alike.
type hookEntry struct {
	Matcher string
	Hooks   []struct{ Command string }
}

// guardsShell reports whether a hook that is not cuemux's runs for a tool of this name.
func guardsShell(entries []hookEntry, tool string) bool {
	return slices.ContainsFunc(entries, func(entry hookEntry) bool {
		matched, _ := regexp.MatchString(entry.Matcher, tool)
		// A hook for every tool gets cuemux's calls too, but under another name and with other arguments.
		return (matched || entry.Matcher == "*") &&
			slices.ContainsFunc(entry.Hooks, func(hook struct{ Command string }) bool { return !strings.Contains(hook.Command, "cuemux") })
	})
}

// managedProfiles names the profiles that device management has put on a Mac.
func managedProfiles(domain string) (found []string) {
	for _, pattern := range []string{"/Library/Managed Preferences/", "/Library/Managed Preferences/*/"} {
		paths, _ := filepath.Glob(pattern + domain + ".plist")
		for _, path := range paths {
			found = append(found, "the device management profile "+path)
		}
	}
	return found
}
