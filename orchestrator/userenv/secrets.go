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
	u.ownSecrets.Do(func() { u.secrets.Add(os.Environ()) })
	select {
	case <-u.loaded:
		if u.profile != nil {
			u.personsSecrets.Do(func() { u.secrets.Add(u.profile.Env()) })
		}
	default:
	}
	u.secrets.Add(env)
	return u.secrets.Masker(secrets.Scene{Project: u.config.Project, Dir: dir, Command: command, Shown: settings.Secrets.Show})
}

// NotePassword has a password masked from now on.
func (u *Source) NotePassword(password string) { u.secrets.Typed(password) }

// AwaitSecrets waits for the start-up files, whose variables the person's own panes may show.
func (u *Source) AwaitSecrets(ctx context.Context) {
	if settings, _ := u.config.Settings(); settings.Secrets.Mask && u.usesLogin() && u.config.Host == "" {
		u.preloadLogin()
		u.awaitLogin(ctx, true) // as confined, should the settings have kept them from being read
	}
}
