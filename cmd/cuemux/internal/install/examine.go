package install

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"

	"cuemux/cmd/cuemux/internal/prefix"
)

// Setup is what a client's files say about cuemux.
type Setup struct {
	// Parts names what is set up. It is empty for a client that does not use cuemux.
	Parts []string
	// Faults stop cuemux or the client from working. With Gaps both work, but less well.
	// Install mends both.
	Faults, Gaps []string
	// Wrapper is the shell prefix's path, if it is set and can be run.
	Wrapper string
}

// Examine reads a client's set-up. server is what Install would be given now.
func (c Client) Examine(server Server) (setup Setup, err error) {
	if c.skillOnly {
		return c.examineSkill(), nil
	}
	config, err := c.load()
	if err != nil {
		return setup, err
	}
	if config.entry != nil {
		setup.Parts = append(setup.Parts, "the server")
		c.examineEntry(config, server, &setup)
	}
	switch {
	case c.Name == "claude":
		err = c.examineClaude(config, server, &setup)
	case c.Name == "codex" && config.entry != nil:
		examineCodex(config, server, &setup)
	}
	return setup, err
}

func (c Client) examineEntry(config document, server Server, setup *Setup) {
	if !c.runsCuemux(config.entry, server.Program) {
		return
	}
	program, _ := config.entry[c.programKey].(string)
	if found, err := exec.LookPath(program); err != nil {
		setup.Faults = append(setup.Faults, fmt.Sprintf("%s starts %s, which cannot be run", c.Config, program))
	} else if !sameFile(found, server.Program) {
		setup.Gaps = append(setup.Gaps, fmt.Sprintf("it starts %s, which is another cuemux than this one", program))
	}
	changes, _ := c.changes(Server{Program: program}, config.entry)
	for _, change := range changes {
		setup.Gaps = append(setup.Gaps, fmt.Sprintf("its entry's %s is missing or out of date", change.key))
	}
}

func sameFile(a, b string) bool {
	this, _ := os.Stat(a)
	that, _ := os.Stat(b)
	return os.SameFile(this, that)
}

func (c Client) examineClaude(config document, server Server, setup *Setup) error {
	settings, err := c.loadClaudeSettings()
	if err != nil {
		return err
	}
	hooked := true
	for _, hook := range claudeHooks {
		hooked = hooked && len(ourHooks(settings.jsonDocument, hook.event, hook.matcher)) > 0
	}
	switch plugin := settings.hasPlugin(); {
	case plugin && config.entry != nil:
		setup.Gaps = append(setup.Gaps, "the plugin starts a second server, so each tool is there twice; run `cuemux uninstall claude` first")
	case plugin:
		setup.Parts = append(setup.Parts, "the plugin")
	case hooked:
		setup.Parts = append(setup.Parts, "hooks")
	case config.entry != nil:
		setup.Gaps = append(setup.Gaps, "its hooks are missing or out of date")
	}
	path := settings.prefix()
	if !isWrapper(path) {
		return nil
	}
	setup.Parts = append(setup.Parts, "the shell prefix")
	text, err := os.ReadFile(path)
	if _, unfit := exec.LookPath(path); cmp.Or(err, unfit) != nil {
		setup.Faults = append(setup.Faults, fmt.Sprintf("%s names %s, which cannot be run, so no command, hook or server starts", prefix.Variable, path))
		return nil //nolint:nilerr // it is reported as a fault
	}
	setup.Wrapper = path
	if string(text) != prefix.Wrapper(server.Program, settings.ownPrefix()) {
		setup.Gaps = append(setup.Gaps, path+" is out of date")
	}
	return nil
}

func examineCodex(config document, server Server, setup *Setup) {
	obstacle, ours := whyNotApproved(config, server), isOurApproval(config, confinedTools[0])
	switch {
	case ours && obstacle != "":
		setup.Faults = append(setup.Faults, "its tools are still approved, although "+obstacle)
	case ours:
		setup.Parts = append(setup.Parts, "approval of the confined tools")
	case obstacle == "" && lookUp(config.entry, "tools", confinedTools[0]) == nil:
		setup.Gaps = append(setup.Gaps, "it asks before each command")
	}
}
