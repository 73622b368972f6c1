package agents

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

//go:embed profiles.toml
var builtIn []byte

// Profile describes one agent.
type Profile struct {
	// Name is the runtime's name, such as "claude".
	Name  string
	rules rules
}

// rules is one table of a profiles file.
type rules struct {
	Process pattern `toml:"process"`
	Resume  pattern `toml:"resume"`
	Unset   pattern `toml:"unset"`
	// Replaceable marks a built-in profile that is replaced whole, not merged, by a user's profile
	// of the same name with a process key. The user's may predate the built-in one, and must keep
	// working unchanged.
	Replaceable bool `toml:"replaceable"`

	Transcript  string  `toml:"transcript"`
	ResumeID    pattern `toml:"resume_id"`
	ResumeWith  string  `toml:"resume_with"`
	Daemon      pattern `toml:"daemon"`
	NoDaemon    string  `toml:"no_daemon"`
	StopCommand string  `toml:"stop_command"`

	BoxTop      pattern `toml:"box_top"`
	BoxGap      uint8   `toml:"box_gap"`
	Prompt      pattern `toml:"prompt"`
	BoxBottom   pattern `toml:"box_bottom"`
	Placeholder pattern `toml:"placeholder"`
	Collapsed   pattern `toml:"collapsed"`
	BoxLine     pattern `toml:"box_line"`
	BoxStatus   bool    `toml:"box_status"`
	Footer      pattern `toml:"footer"`
	Margin      pattern `toml:"margin"`
	Sidebar     pattern `toml:"sidebar"`

	Starting      pattern `toml:"starting"`
	Working       pattern `toml:"working"`
	WorkingFooter pattern `toml:"working_footer"`
	WorkingTitle  pattern `toml:"working_title"`
	Finished      pattern `toml:"finished"`
	Dialog        pattern `toml:"dialog"`
	DialogTitle   pattern `toml:"dialog_title"`
	DialogTop     pattern `toml:"dialog_top"`
	Overlay       pattern `toml:"overlay"`
	Buttons       pattern `toml:"buttons"`
	Farewell      pattern `toml:"farewell"`

	Retrying    pattern `toml:"retrying"`
	Failure     pattern `toml:"failure"`
	Interrupted pattern `toml:"interrupted"`
	Background  pattern `toml:"background"`

	Sent     pattern  `toml:"sent"`
	Bullet   pattern  `toml:"bullet"`
	Noise    pattern  `toml:"noise"`
	QueueKey queueKey `toml:"queue_key"`
}

// pattern is a regular expression. An empty or absent one matches nothing.
type pattern struct{ re *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	if p.re = nil; len(text) > 0 {
		p.re, err = regexp.Compile(string(text))
	}
	return err
}

func (p pattern) matches(text string) bool { return p.re != nil && p.re.MatchString(text) }

// last returns the index of the last line that the pattern matches, or -1.
func (p pattern) last(lines []string) int {
	at := len(lines) - 1
	for at >= 0 && !p.matches(lines[at]) {
		at--
	}
	return at
}

// find returns what the pattern matches in the last line that it matches.
func (p pattern) find(lines []string) string {
	if at := p.last(lines); at >= 0 {
		return p.re.FindString(lines[at])
	}
	return ""
}

// after returns the rest of line behind the pattern's match.
func (p pattern) after(line string) (rest string, found bool) {
	if !p.matches(line) {
		return line, false
	}
	return line[p.re.FindStringIndex(line)[1]:], true
}

type queueKey struct{ bytes string }

func (k *queueKey) UnmarshalText(name []byte) error {
	known := false
	if k.bytes, known = map[string]string{"return": "\r", "tab": "\t", "": ""}[string(name)]; !known {
		return fmt.Errorf(`queue_key is %q; give "return", "tab", or "" for an agent without a queue`, name)
	}
	return nil
}

type profilesFile struct {
	Version any              `toml:"version"`
	Agents  map[string]rules `toml:"agents"`
}

// Profiles is a set of profiles, in the order of their names.
type Profiles []*Profile

// Load returns the built-in profiles with a user's file laid over them, key by
// key. An error starts with the line of the mistake.
func Load(users []byte) (Profiles, error) {
	var file, own profilesFile
	decode := func(text []byte, into *profilesFile) error {
		return toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	}
	if err := cmp.Or(decode(builtIn, &file), decode(users, &file), decode(users, &own)); err != nil {
		return nil, withLine(err)
	}
	for name, table := range own.Agents {
		if file.Agents[name].Replaceable && table.Process.re != nil {
			file.Agents[name] = table
		}
	}
	lineOf := func(words string) int {
		before, _, _ := bytes.Cut(users, []byte(words))
		return bytes.Count(before, []byte("\n")) + 1
	}
	if fmt.Sprint(file.Version) != "1" {
		return nil, fmt.Errorf("line %d: this cuemux reads version 1, not %v", lineOf("version"), file.Version)
	}
	var profiles Profiles
	for _, name := range slices.Sorted(maps.Keys(file.Agents)) {
		if file.Agents[name].Process.re == nil {
			return nil, fmt.Errorf("line %d: the agent %q needs a process pattern, such as process = '(^|/)%s$'",
				lineOf("agents."+name), name, name)
		}
		profiles = append(profiles, &Profile{Name: name, rules: file.Agents[name]})
	}
	return profiles, nil
}

func withLine(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: %q is not a key of a profile; docs/configuration.md lists them",
			line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(mistake.Error(), "toml: "))
	}
	return err
}

func (ps Profiles) first(fits func(*Profile) bool) *Profile {
	if at := slices.IndexFunc(ps, fits); at >= 0 {
		return ps[at]
	}
	return nil
}

// HasBox reports whether the profile describes an input box. Without one the
// agent's screen cannot be read. A nil profile has none.
func (p *Profile) HasBox() bool {
	return p != nil && (p.rules.Prompt.re != nil || p.rules.BoxLine.re != nil)
}

// Transcript names the format of the agent's transcript files, or is "" if none is known.
func (p *Profile) Transcript() string {
	if p == nil {
		return ""
	}
	return p.rules.Transcript
}

// ClearKeys returns bytes that delete text in the input box and do nothing else.
// They take one line, or one line break, so repeat them until the box is empty.
func (p *Profile) ClearKeys() string {
	if !p.HasBox() {
		return ""
	}
	return "\x15" // Ctrl-U
}

// QueueKey returns the bytes that queue a message while the agent works, or ""
// if it has no queue.
func (p *Profile) QueueKey() string { return p.rules.QueueKey.bytes }
