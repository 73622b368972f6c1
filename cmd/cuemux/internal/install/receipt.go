package install

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"cuemux/store"
)

// A receipt lets Uninstall give a file its exact old bytes, as long as nobody else has changed
// it. Removing our entry is not enough for that: it cannot tell whether the braces around the
// entry were there before, or bring back a byte order mark or YAML's blank lines. A receipt
// holds only the text that Install replaced, and so none of the file's secrets.

// snapshot is a file's bytes, with one character for each byte, since udiff takes only UTF-8.
type snapshot struct {
	text   string
	exists bool
}

func takeSnapshot(path string) snapshot {
	data, err := os.ReadFile(path)
	var text strings.Builder
	for _, b := range data {
		text.WriteRune(rune(b))
	}
	return snapshot{text.String(), err == nil}
}

func (s snapshot) bytes() (data []byte) {
	for _, r := range s.text {
		data = append(data, byte(r))
	}
	return data
}

func (s snapshot) sum() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s.text))) }

func (c Client) files() []string {
	if c.claudeSettings != "" {
		return []string{c.Config, c.claudeSettings}
	}
	return []string{c.Config}
}

// original returns a file as it was before cuemux, if its receipt still fits it.
func original(home store.Home, path string, now snapshot) (_ snapshot, known bool) {
	receipt, err := home.Receipt(path)
	if err != nil || receipt.Sum != now.sum() {
		return snapshot{}, false
	}
	edits := make([]udiff.Edit, len(receipt.Edits))
	for i, edit := range receipt.Edits {
		edits[i] = udiff.Edit(edit)
	}
	text, err := udiff.Apply(now.text, edits)
	return snapshot{text, receipt.Existed}, err == nil
}

// keepReceipts remembers the client's files as they are now. Call written after changing them,
// to store the way back.
func (c Client) keepReceipts(home store.Home) (written func()) {
	originals := map[string]snapshot{}
	for _, path := range c.files() {
		now := takeSnapshot(path)
		if first, known := original(home, path, now); known {
			originals[path] = first
		} else if !c.holdsOurs(path) {
			originals[path] = now
		}
	}
	return func() {
		for path, first := range originals {
			now := takeSnapshot(path)
			receipt := store.Receipt{Sum: now.sum(), Existed: first.exists}
			for _, edit := range udiff.Strings(now.text, first.text) {
				receipt.Edits = append(receipt.Edits, store.TextEdit(edit))
			}
			_ = home.KeepReceipt(path, receipt) // without one, Uninstall still removes our entry
		}
	}
}

// holdsOurs reports whether a file has anything that Uninstall would take out.
func (c Client) holdsOurs(path string) bool {
	if path == c.Config {
		config, _ := c.load()
		return config.entry != nil
	}
	settings, err := c.loadClaudeSettings()
	return err != nil || isWrapper(settings.prefix()) || bytes.Contains(settings.saved, []byte(hookArguments))
}

// useReceipts finds the files that are still as Install left them. Call restore after taking
// cuemux out of them: it gives each its old bytes, or removes it if Install created it.
func (c Client) useReceipts(home store.Home) (restore func()) {
	originals := map[string]snapshot{}
	for _, path := range c.files() {
		if first, known := original(home, path, takeSnapshot(path)); known {
			originals[path] = first
		}
	}
	return func() {
		for _, path := range c.files() {
			if c.holdsOurs(path) {
				continue
			}
			home.DropReceipt(path)
			// If this fails, the file still has the right settings, only in another layout.
			if first, known := originals[path]; known && !first.exists {
				_ = os.Remove(path)
			} else if known && first != takeSnapshot(path) {
				_ = store.ReplaceUserFile(path, first.bytes())
			}
		}
	}
}
