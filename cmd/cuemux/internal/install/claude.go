package install

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"cuemux/store"
)

// claudeSettings is Claude Code's settings.json, open for editing.
type claudeSettings struct {
	*jsonDocument
	path     string
	original userText
	saved    []byte
}

func (c Client) loadClaudeSettings() (*claudeSettings, error) {
	return readUserFile(c.claudeSettings, func(data []byte) (s *claudeSettings, err error) {
		s = &claudeSettings{path: c.claudeSettings}
		if s.original, err = decodeText(data); err != nil {
			return nil, err
		}
		if s.jsonDocument, err = newJSONDocument(s.original.text); err != nil {
			return nil, err
		}
		s.saved = s.Pack()
		return s, s.checkKinds()
	})
}

// checkKinds refuses a value that an edit would have to replace.
func (s *claudeSettings) checkKinds() error {
	kinds := map[string]hujson.Kind{"env": '{', "hooks": '{', "hooks." + restoreEvent: '['}
	for _, hook := range claudeHooks {
		kinds["hooks."+hook.event] = '['
	}
	s.UpdateOffsets()
	for name, kind := range kinds {
		if value := s.find(strings.Split(name, ".")...); value != nil && value.Value.Kind() != kind && value.Value.Kind() != 'n' {
			return fmt.Errorf("line %d: %s must begin with %c", 1+bytes.Count(s.saved[:value.StartOffset], []byte("\n")), name, kind)
		}
	}
	return nil
}

// save writes the file if it has been edited, and reports that.
func (s *claudeSettings) save() (changed bool, err error) {
	text := s.Pack()
	if bytes.Equal(text, s.saved) {
		return false, nil
	}
	if err := store.ReplaceUserFile(s.path, s.original.encode(text)); err != nil {
		return false, fmt.Errorf("%s cannot be written: %w", s.path, err)
	}
	s.saved = text
	return true, nil
}

// hasPlugin reports whether cuemux's plugin is on, from any marketplace.
func (s *claudeSettings) hasPlugin() bool {
	all, _ := jsonFormat{}.parse(s.saved) // it has been parsed before
	plugins, _ := all["enabledPlugins"].(map[string]any)
	for name, enabled := range plugins {
		if strings.HasPrefix(name, entryName+"@") && enabled == true {
			return true
		}
	}
	return false
}

// installInClaude adds nothing that the plugin brings, or the model would see each tool twice.
func (c Client) installInClaude(ctx context.Context, server Server, config document, report *Report) error {
	settings, err := c.loadClaudeSettings()
	if err != nil {
		return err
	}
	if settings.hasPlugin() && config.entry == nil {
		if server.hasFlags() {
			return fmt.Errorf("the cuemux plugin already starts a server, and takes no flags; disable the plugin in %s, or leave them out", c.Title)
		}
		report.note("The cuemux plugin already brings the server and its hooks.")
		return settings.setPrefix(server, report)
	}
	if err := c.register(ctx, server, config, report); err != nil {
		return err
	}
	// Claude Code's own command may have rewritten the file.
	if settings, err = c.loadClaudeSettings(); err != nil {
		return err
	}
	addClaudeHooks(settings.jsonDocument, server.Program)
	if changed, err := settings.save(); err != nil {
		return err
	} else if changed {
		report.changed("Set hooks in %s, which tell cuemux the agent's folder, among other things. They approve nothing.", settings.path)
	}
	return settings.setPrefix(server, report)
}
