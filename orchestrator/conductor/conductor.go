package conductor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cuemux/orchestrator"
	"cuemux/prompts/agents"
)

// Conductor reads and drives tabs. Its methods may run at once, also in several
// processes: all that it remembers is in the state folder.
type Conductor struct {
	config orchestrator.Config
	// backends are in the order in which they claim window and tab numbers.
	backends []backend

	loading sync.Mutex
	loaded  loadedProfiles // guarded by loading
}

type loadedProfiles struct {
	source   []byte
	profiles agents.Profiles
	mistake  error
}

// New returns a conductor. It touches nothing until it is used.
func New(config orchestrator.Config) *Conductor {
	if config.NoITerm {
		return &Conductor{config: config, backends: []backend{tmuxBackend{config}}}
	}
	return &Conductor{config: config, backends: []backend{&itermBackend{config: config}, tmuxBackend{config}}}
}

// profiles reads the user's file anew, so that a mended profile applies at once.
// With a mistake in it, the built-in profiles come with the error.
func (c *Conductor) profiles() (agents.Profiles, error) {
	path, err := orchestrator.EnvPath("CUEMUX_AGENTS", "~/.config/cuemux/agents.toml")
	var source []byte
	if err == nil {
		source, err = readText(path)
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if l := &c.loaded; l.profiles == nil || !bytes.Equal(l.source, source) {
		l.source = source
		if l.profiles, l.mistake = agents.Load(source); l.mistake != nil {
			l.profiles, _ = agents.Load(nil)
		}
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = c.loaded.mistake
	}
	if err != nil {
		err = fmt.Errorf("%s: %w; until it is mended, built-in profiles apply and nothing is dispatched", path, err)
	}
	return c.loaded.profiles, err
}

// readText reads a file that a person may have saved as UTF-16 or with a byte-order mark.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	return data, err
}
