package prompts

import (
	"path"
	"slices"
	"strings"
)

var shells = []string{"sh", "bash", "rbash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "csh", "tcsh", "nu", "pwsh", "elvish"}

// remotes reach another machine.
var remotes = []string{"ssh", "autossh", "mosh-client", "et"}

// relays pass a terminal on to a program whose process may be out of sight.
var relays = append([]string{
	"telnet", "docker", "docker-compose", "podman", "kubectl", "lxc", "nsenter",
	"sudo", "su", "doas", "script", "rlwrap", "tmux", "screen", "socat",
}, remotes...)

// programName reduces "/bin/zsh-5.9", a login shell's "-zsh" and "tmux: client"
// to the names in these lists.
func programName(program string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(program), "-"), ":")
	return strings.TrimRight(name, "0123456789.-")
}

func isShell(program string) bool { return slices.Contains(shells, programName(program)) }

// IsRemote reports whether a program gives its terminal to another machine.
func IsRemote(program string) bool { return slices.Contains(remotes, programName(program)) }

// IsRelay reports whether a program passes its terminal on to another, as ssh,
// docker, sudo and tmux do.
func IsRelay(program string) bool { return slices.Contains(relays, programName(program)) }

// IsInteractiveShell tells `-zsh` and `bash --rcfile x` from `sh -c …` and
// `bash build.sh`, by a process's arguments.
func IsInteractiveShell(args []string) bool {
	if len(args) == 0 || !isShell(args[0]) {
		return false
	}
	takeValues := []string{"--rcfile", "--init-file", "--init-command", "--features", "-o", "+o", "-O", "+O", "-C"}
	for i := 1; i < len(args); i++ {
		arg := args[i]
		namesScript := !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+")
		givesCommand := !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c") || arg == "--command"
		switch {
		case slices.Contains(takeValues, arg):
			i++
		case namesScript, givesCommand:
			return false
		}
	}
	return true
}
