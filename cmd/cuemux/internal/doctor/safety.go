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

// checkSandbox tries the sandbox even where the settings leave it off, since a
// client's entry may turn it on with --sandbox.
func checkSandbox(ctx context.Context, cfg config.Config) Finding {
	const check = "sandbox"
	file, _ := cfg.Settings()
	isOn, err := file.Sandbox.Mode != config.SandboxOff, trySandbox(ctx, cfg)
	switch {
	case isOn && err != nil:
		return Finding{check, Failed, "no command can run: " + err.Error(), sandboxRemedy(err)}
	case isOn:
		return Finding{check, OK, "a command could write in its project, and not beside it", ""}
	case err != nil:
		return Finding{check, Unused, "off in the settings; with --sandbox no command could run: " + err.Error(), sandboxRemedy(err)}
	}
	return Finding{check, Unused, "off in the settings; it works here, and `cuemux install --sandbox project` turns it on", ""}
}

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
	command := api.Command{Text: "(: >inside) && ! (: >../beside)", Description: "cuemux doctor", Timeout: patience}
	reply, _, err := api.Do(ctx, local, api.Call{}, &api.Run{Command: command, Wait: api.Wait{For: new(2 * patience)}})
	switch {
	case err != nil:
		return errors.New(strings.TrimSuffix(err.Error(), "; nothing was run"))
	case reply.Result == nil || reply.Result.ExitCode != 0:
		return fmt.Errorf("the trial failed, with the output %.300q", strings.TrimSpace(reply.Output))
	}
	return nil
}

func sandboxRemedy(err error) string {
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	switch cause := err.Error(); {
	case runtime.GOOS == "darwin":
		return "sandbox-exec cannot start inside another sandbox; start cuemux outside that one"
	case strings.Contains(cause, "bwrap was not found"):
		return "`apt install bubblewrap`, `dnf install bubblewrap` or `pacman -S bubblewrap`"
	case !strings.Contains(cause, "bwrap:"):
		return ""
	case strings.HasPrefix(string(restricted), "1"):
		return "AppArmor restricts user namespaces here, as on Ubuntu 24.04; load a profile that gives bwrap `userns`, such as bwrap-userns-restrict in the package apparmor-profiles"
	}
	return "bubblewrap needs user namespaces (sysctl user.max_user_namespaces, kernel.unprivileged_userns_clone), and a container must allow them and a new /proc"
}
