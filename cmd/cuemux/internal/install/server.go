package install

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"cuemux/orchestrator/config"
)

// WorkspaceFolder is Cursor's variable for the open folder.
const WorkspaceFolder = "${workspaceFolder}"

// Server says how a client is to start cuemux.
type Server struct {
	// Program is the absolute path of the binary.
	Program string
	// The rest are flags of "serve". An existing entry keeps those that are not given.
	Preset, Tools, Sandbox, Project, MaxWait string
	ReadOnly                                 bool
	// NoShell leaves Claude Code's own Bash outside cuemux, and Shell puts it in. With neither, an
	// earlier NoShell holds.
	NoShell, Shell bool
	// OwnSandbox means that the person's settings for cuemux choose another sandbox than the client's, or none.
	OwnSandbox bool
}

// ThisServer returns this program, with no flags.
func ThisServer(c config.Config) (Server, error) {
	program, err := lastingPath()
	settings, mistake := c.Settings()
	mode := settings.Sandbox.Mode
	return Server{Program: program, OwnSandbox: mistake != nil || mode != "client" && (mode != "" || settings.Sandbox.IsOn())}, err
}

// lastingPath returns this program's path. The one on PATH is preferred: it may
// be a package manager's link, whose target changes with each version.
func lastingPath() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("cuemux"); err == nil {
		this, _ := os.Stat(path)
		if that, _ := os.Stat(onPath); os.SameFile(this, that) {
			return onPath, nil
		}
	}
	return path, nil
}

// flag is a flag of "serve" with its value.
type flag struct{ name, value string }

// hasFlags reports whether the person has chosen any flag of "serve".
func (s Server) hasFlags() bool { return len(Client{}.args(s, nil)) > 1 }

// args returns an entry's old arguments with the server's flags put in, and
// those that the client needs added.
func (c Client) args(s Server, old []string) []string {
	args := slices.Clone(old)
	if len(args) == 0 {
		args = []string{"serve"}
	}
	given := []flag{{"--preset", s.Preset}, {"--tools", s.Tools}, {"--sandbox", s.Sandbox}, {"--project", s.Project}, {"--max-wait", s.MaxWait}}
	for _, f := range given {
		switch at := flagIndex(args, f.name); {
		case f.value == "":
		case at < 0:
			args = append(args, f.name, f.value)
		case args[at] == f.name:
			args = slices.Replace(args, at+1, min(at+2, len(args)), f.value)
		default:
			args[at] = f.name + "=" + f.value
		}
	}
	for _, f := range c.flags {
		if flagIndex(args, f.name) < 0 {
			args = append(args, f.name, f.value)
		}
	}
	if s.ReadOnly && !slices.Contains(args, "--read-only") {
		args = append(args, "--read-only")
	}
	return args
}

func flagIndex(args []string, name string) int {
	return slices.IndexFunc(args, func(arg string) bool { return arg == name || strings.HasPrefix(arg, name+"=") })
}

// flagValue returns "" for a flag that is not there.
func flagValue(args []string, name string) string {
	at := flagIndex(args, name)
	if at < 0 {
		return ""
	} else if value, joined := strings.CutPrefix(args[at], name+"="); joined {
		return value
	}
	return strings.Join(args[at+1:min(at+2, len(args))], "")
}
