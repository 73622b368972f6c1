package install

import (
	"slices"
	"strings"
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
}

// flag is a flag of "serve" with its value.
type flag struct{ name, value string }

// hasFlags reports whether the person has chosen any flag.
func (s Server) hasFlags() bool { return s != Server{Program: s.Program} }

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
