package runner

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"cuemux/panes/tracked"
	"cuemux/prompts/mask"
	"cuemux/store"
)

// masking keeps secrets out of all that a task writes to disk. Viewers get the real bytes. So does
// a server that reads the screen, since it masks its own replies.
type masking struct {
	// current grows by the passwords that are typed. It is nil if masking is off.
	current atomic.Pointer[mask.Masker]
	// log needs the disk's lock held.
	log mask.Log
	// passwords holds those typed so far, and typing the one under way. Both need the task's mu held.
	passwords []string
	typing    []byte

	streaming sync.Mutex // guards streams
	// streams is keyed by whether the output is aside, that is, written to /dev/tty.
	streams map[bool]*mask.Stream
}

func (m *masking) start(spec Spec) {
	if spec.Secrets != nil {
		m.current.Store(mask.New(*spec.Secrets, tracked.At(spec.Record.Dir).Holds))
	}
}

// masker may run git, so the task's mu must not be held while it is used.
func (m *masking) masker() *mask.Masker { return m.current.Load() }

// notePassword takes what is typed at a password prompt. It needs the task's mu held.
func (m *masking) notePassword(keys string) {
	const longest, eraseLine = 4 << 10, '\x15'
	for _, key := range []byte(keys) {
		switch {
		case key == '\r' || key == '\n':
			if password := string(m.typing); password != "" && !slices.Contains(m.passwords, password) {
				m.passwords = append(m.passwords, password)
				m.current.Store(m.masker().With(mask.Typed(password)...))
			}
			m.typing = nil
		case key == '\x7f' || key == '\b':
			_, size := utf8.DecodeLastRune(m.typing)
			m.typing = m.typing[:len(m.typing)-size]
		case key == eraseLine:
			m.typing = nil
		case key >= ' ' && len(m.typing) < longest:
			m.typing = append(m.typing, key)
		}
	}
}

// withoutPasswords masks the passwords typed into this task, which the server does not know. It
// needs the task's mu held.
func (m *masking) withoutPasswords(text string) string {
	if m.masker() == nil {
		return text
	}
	for _, password := range m.passwords {
		for _, secret := range mask.Typed(password) {
			text = strings.ReplaceAll(text, secret.Value, mask.For(secret.Source))
		}
	}
	return text
}

// passOn gives output to the stream. Only a client's own shell tool gets it masked: `cuemux run`
// may be writing to a pipe or a file. Set final after the last output, so that nothing is held
// back.
func (t *task) passOn(output []byte, aside, final bool) {
	if m := &t.masking; t.stream != nil && t.spec.Record.ClientShell {
		m.streaming.Lock()
		defer m.streaming.Unlock()
		if m.streams == nil {
			m.streams = map[bool]*mask.Stream{false: {}, true: {}}
		}
		m.streams[aside].Masker = m.masker()
		output = m.streams[aside].Next(output, final)
	}
	if len(output) > 0 {
		t.stream.write(output, aside)
	}
}

// markSecrets says which of a session's definitions must stay off the disk. That
// holds even where masking is off, and for what an earlier release has stored.
func (t *task) markSecrets(changes *store.Session) {
	t.mu.Lock()
	passwords := slices.Clone(t.masking.passwords)
	t.mu.Unlock()
	masker := t.masking.masker()
	if masker == nil {
		masker = mask.New(mask.Set{}, nil)
	}
	masker = masker.Asking(nil)
	unquote := strings.NewReplacer(`\`, "", `'`, "", `"`, "").Replace
	judge := func(key string, code []byte, origin store.Origin) store.Origin {
		name, isVariable := strings.CutPrefix(key, "variable ")
		_, value, assigns := strings.Cut(strings.TrimSpace(unquote(string(code))), "=")
		masked := masker.String(string(code) + "\n" + value)
		origin.Typed = strings.Contains(masked, mask.For(mask.TypedSource)) ||
			slices.ContainsFunc(passwords, func(password string) bool { return value == unquote(password) })
		origin.Secret = origin.Typed || masked != string(code)+"\n"+value || isVariable && assigns && mask.MayBeSecret(name, value)
		return origin
	}
	for key, code := range changes.Definitions {
		changes.Origins[key] = judge(key, code, changes.Origins[key])
	}
	for key, code := range t.launch.Session.Definitions {
		stored := t.launch.Session.Origins[key]
		if _, changed := changes.Definitions[key]; !changed && stored.Started.IsZero() {
			if origin := judge(key, code, stored); origin.Secret {
				changes.Definitions[key], changes.Origins[key] = code, origin
			}
		}
	}
}
