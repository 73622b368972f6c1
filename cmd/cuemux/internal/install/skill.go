package install

import (
	"fmt"
	"os"
	"path/filepath"

	"cuemux/cmd/cuemux/internal/skill"
	"cuemux/store"
)

// skillIsOurs reports whether the file is as this or an earlier Install wrote it.
func (c Client) skillIsOurs(home store.Home, now snapshot) bool {
	receipt, err := home.Receipt(c.Config)
	return string(now.bytes()) == skill.Text() || err == nil && receipt.Sum == now.sum()
}

func (c Client) installSkill(home store.Home, report *Report) error {
	switch now := takeSnapshot(c.Config); {
	case string(now.bytes()) == skill.Text():
		report.note("The skill is already in %s.", c.Config)
		return nil
	case now.exists && !c.skillIsOurs(home, now):
		return fmt.Errorf("%s has been edited, and was left as it is; remove it, and try again", c.Config)
	}
	if err := store.ReplaceUserFile(c.Config, []byte(skill.Text())); err != nil {
		return fmt.Errorf("%s cannot be written: %w", c.Config, err)
	}
	_ = home.KeepReceipt(c.Config, store.Receipt{Sum: takeSnapshot(c.Config).sum()}) // without one, a later version takes the file for edited
	report.changed("Wrote %s, a skill that teaches cuemux's command line. cuemux must be on the agent's PATH.", c.Config)
	return nil
}

func (c Client) uninstallSkill(home store.Home, report *Report) error {
	switch now := takeSnapshot(c.Config); {
	case !now.exists:
		report.note("There is no %s.", c.Config)
	case !c.skillIsOurs(home, now):
		report.note("%s has been edited, and was left as it is.", c.Config)
	default:
		if err := os.Remove(c.Config); err != nil {
			return err
		}
		_ = os.Remove(filepath.Dir(c.Config)) // only if it is empty
		home.DropReceipt(c.Config)
		report.changed("Removed %s.", c.Config)
	}
	return nil
}

func (c Client) examineSkill() (setup Setup) {
	text, err := os.ReadFile(c.Config)
	if err != nil {
		return setup
	}
	setup.Parts = []string{"the skill"}
	if string(text) != skill.Text() {
		setup.Gaps = []string{c.Config + " is out of date, or has been edited"}
	}
	return setup
}
