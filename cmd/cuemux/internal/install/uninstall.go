package install

import (
	"errors"
	"os"

	"cuemux/cmd/cuemux/internal/prefix"
	"cuemux/store"
)

// Uninstall takes out the server's entry, and all else that Install sets up.
func (c Client) Uninstall(home store.Home) (report Report, err error) {
	if c.skillOnly {
		err = c.uninstallSkill(home, &report)
		return report, err
	}
	config, err := c.load()
	if err != nil {
		return report, err
	}
	defer c.useReceipts(home)()
	if c.claudeSettings != "" {
		if err = c.uninstallFromClaude(&report); err != nil {
			return report, err
		}
	}
	switch {
	case config.entry == nil:
		report.note("cuemux is not registered in %s.", c.Config)
	case !c.runsCuemux(config.entry, os.Args[0]):
		report.note("The server named %s in %s runs another program, and was left as it is.", entryName, c.Config)
	default:
		if err = c.remove(config); err == nil {
			report.changed("Removed cuemux from %s.", c.Config)
		}
	}
	return report, err
}

func (c Client) uninstallFromClaude(report *Report) error {
	settings, err := c.loadClaudeSettings()
	if err != nil {
		return err
	}
	if isWrapper(settings.prefix()) {
		err = settings.removePrefix(report)
	} else { // an earlier run may have left it
		text, _ := os.ReadFile(settings.wrapperPath())
		err = settings.retireWrapper(prefix.OwnOf(string(text)), report)
	}
	if err = errors.Join(err, settings.forgetOptOut(report)); err != nil {
		return err
	}
	removeClaudeHooks(settings.jsonDocument)
	changed, err := settings.save()
	if changed {
		report.changed("Removed cuemux's hooks from %s.", settings.path)
	}
	if settings.hasPlugin() {
		report.note("The cuemux plugin is still on; `claude plugin uninstall cuemux` removes it.")
	}
	return err
}
