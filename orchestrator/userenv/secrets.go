package userenv

import (
	"context"
	"os"

	"cuemux/orchestrator/internal/secrets"
	"cuemux/prompts/mask"
)

// Masker returns the masker for text from a folder, or nil if the person has turned masking off.
func (u *Source) Masker(dir string) *mask.Masker { return u.MaskerFor(dir, "", nil) }

// MaskerFor is Masker for a command, whose text may name .env files and whose environment has more variables.
func (u *Source) MaskerFor(dir, command string, env []string) *mask.Masker {
	settings, _ := u.config.Settings() // with a mistake there, the defaults hold
	if !settings.Secrets.Mask {
		return nil
	}
	u.ownSecrets.Do(func() { u.secrets.AddLasting(os.Environ()) })
	select {
	case <-u.loaded:
		if u.profile != nil {
			u.personsSecrets.Do(func() { u.secrets.AddLasting(u.profile.Env()) })
		}
	default:
	}
	u.secrets.Add(env)
	return u.secrets.Masker(secrets.Scene{Project: u.config.Project, Dir: dir, Command: command, Shown: settings.Secrets.Show})
}

// Overwritten is [secrets.Keeper.Overwritten].
func (u *Source) Overwritten() []secrets.Overwritten { return u.secrets.Overwritten() }

// NotePassword masks a password from now on.
func (u *Source) NotePassword(password string) { u.secrets.Typed(password) }

// AwaitSecrets waits until the start-up files have been read. Their variables may be on show in the
// person's own panes, and must be known to be masked.
func (u *Source) AwaitSecrets(ctx context.Context) {
	if settings, _ := u.config.Settings(); settings.Secrets.Mask && u.usesLogin() && u.config.Host == "" {
		u.preloadLogin()
		u.awaitLogin(ctx, true) // if a mistake in the settings stopped the preload, assume a sandbox
	}
}
