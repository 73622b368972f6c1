package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"cuemux/orchestrator"
	"cuemux/orchestrator/api"
	"cuemux/orchestrator/clients"
	"cuemux/orchestrator/config"
	"cuemux/orchestrator/guard"
	"cuemux/prompts"
	"cuemux/store"
)

// checkRules reads the rules of the settings file and of every client.
func checkRules(cfg config.Config) Finding {
	const check = "rules"
	if _, err := cfg.Settings(); err != nil {
		return Finding{check, Warning, "not read, since the settings file has a mistake", "fix that first"}
	}
	list, mistakes, err := guard.Rules(cfg, guard.ClientsWithRules()...)
	list = slices.DeleteFunc(list, func(rule guard.Rule) bool { return rule.BuiltIn })
	const unseen = "rules that a client gets only from a server, a plugin, a hook or in a conversation are not read"
	counted := fmt.Sprintf("%d for this folder, which `cuemux rules` lists", len(list))
	switch unread := guard.Unread(cfg); {
	case err != nil:
		return Finding{check, Failed, err.Error(), "fix the rule; until then nothing is run or typed"}
	case len(mistakes) > 0:
		return Finding{check, Warning, counted + "; these cannot be read: " + prompts.Inert(strings.Join(slices.Concat(mistakes, unread), "; ")), "fix the file; meanwhile the rules that can be made out in it hold"}
	case len(unread) > 0:
		return Finding{check, Warning, counted + "; these do not hold in cuemux: " + prompts.Inert(strings.Join(unread, "; ")), "say what they forbid under [rules] in " + cfg.SettingsPath}
	case len(list) == 0:
		return Finding{check, Unused, "no deny or ask rule is set; " + unseen, ""}
	}
	return Finding{check, OK, counted + "; " + unseen, ""}
}

// checkSandbox tries the sandbox even where it is off, since a client's entry or
// its settings for another project may turn it on.
func checkSandbox(ctx context.Context, cfg config.Config) Finding {
	const check = "sandbox"
	file, _ := cfg.Settings()
	var because []string
	if file.Sandbox.IsOn() {
		because = append(because, "the settings")
	}
	for _, client := range clients.All {
		// Codex applies its own.
		if _, isOn := client.Sandbox(cfg.Project); isOn && file.Sandbox.Mode == "" && client != clients.Codex {
			because = append(because, client.Name+"'s own")
		}
	}
	state := "on, by " + strings.Join(because, " and ")
	switch err := trySandbox(ctx, cfg); {
	case because != nil && err != nil:
		return Finding{check, Failed, state + ", and no command can run: " + err.Error(), sandboxRemedy(err)}
	case because != nil:
		return Finding{check, OK, state + "; a command could write in its project, and not beside it", ""}
	case err != nil:
		return Finding{check, Unused, "off here, except for Codex's own; once it is on, no command can run: " + err.Error(), sandboxRemedy(err)}
	}
	return Finding{check, Unused, "off here, except for Codex's own; it works, and `cuemux install CLIENT --sandbox` turns it on", ""}
}

// sandboxTrial needs what a sandbox's profile most easily gets wrong: a temporary
// file, git (on macOS behind xcrun), and the hook that reports a pipeline's statuses.
const sandboxTrial = `(: >inside) && ! (: >../beside) 2>/dev/null && rm "$(mktemp)" &&
{ ! command -v git || ! test -x /usr/bin/xcode-select || ! xcode-select -p || git --version; } >/dev/null && (exit 3) | true`

// trySandbox uses a project of its own, since doctor often runs in the home folder.
func trySandbox(ctx context.Context, cfg config.Config) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	folder := filepath.Join(cache, "cuemux/doctor")
	defer os.RemoveAll(folder)
	if err := os.MkdirAll(folder+"/project", 0o700); err != nil {
		return err
	}
	if cfg.Project, err = filepath.EvalSymlinks(folder + "/project"); err != nil {
		return err
	}
	cfg.SettingsPath, cfg.Backend, cfg.Sandbox = "", config.PTY, "project"
	cfg.Home, cfg.Database = store.Home(folder+"/state"), "" // keeps the trial out of the history
	local := orchestrator.New(cfg)
	defer local.Close()
	command := api.Command{Text: sandboxTrial, Description: "cuemux doctor", Timeout: patience}
	reply, _, err := api.Do(ctx, local, api.Call{}, &api.Run{Command: command, Wait: api.Wait{For: new(2 * patience)}})
	switch {
	case err != nil:
		return errors.New(strings.TrimSuffix(err.Error(), "; nothing was run"))
	case reply.Result == nil || reply.Result.ExitCode != 0:
		return fmt.Errorf("the trial failed, with the output %.300q", strings.TrimSpace(reply.Output))
	case !slices.Contains(reply.Result.Pipestatus, 3):
		return errors.New("the shell's hook could not be used inside it, so sessions would not work")
	}
	return nil
}

func sandboxRemedy(err error) string {
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	switch cause := err.Error(); {
	case runtime.GOOS == "darwin":
		return "sandbox-exec cannot start inside another sandbox; start cuemux outside that one"
	case strings.Contains(cause, "bwrap was not found"):
		return "install bubblewrap"
	case !strings.Contains(cause, "bwrap:"):
		return ""
	case strings.HasPrefix(string(restricted), "1"):
		return "AppArmor restricts user namespaces here, as on Ubuntu 24.04; load a profile that gives bwrap `userns`, such as bwrap-userns-restrict in the package apparmor-profiles"
	}
	return "bubblewrap needs user namespaces (sysctl user.max_user_namespaces, kernel.unprivileged_userns_clone), and a container must allow them and a new /proc"
}
