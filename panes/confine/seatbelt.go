package confine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// seatbeltBase lets a command read anything, and write only to devices. It may
// not have another program act for it, or signal a process outside. In a profile
// the last rule that matches decides.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation signal)
(allow signal (target same-sandbox))
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow pseudo-tty)
(allow file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

// seatbeltArguments returns sandbox-exec's arguments. Paths are passed as
// parameters, so that no character in one can change the profile.
func seatbeltArguments(plan Plan, terminal string) (args []string) {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if !plan.Network {
		profile.WriteString("(deny network-outbound network-inbound (require-any (remote ip) (local ip)))\n")
	}
	if terminal != "" {
		plan.Write = append(slices.Clone(plan.Write), terminal)
	}
	plan.ReadOnly = slices.Concat(plan.ReadOnly, plan.Forbidden)
	rules := map[access]string{
		writable: "(allow file-read* file-write* (subpath %[1]s))\n(deny file-write-unlink (literal %[1]s))\n",
		readOnly: "(deny file-write* (subpath %[1]s))\n",
		hidden:   "(deny file-read-data file-write* (subpath %[1]s))\n(deny network-outbound (remote unix-socket (subpath %[1]s)))\n",
	}
	for i, m := range mountsOf(plan, resolved) {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, m.path))
		fmt.Fprintf(&profile, rules[m.access], fmt.Sprintf(`(param "P%d")`, i))
	}
	return append(args, "-p", profile.String())
}

// resolved returns the real name that a path has, or will have once it exists.
func resolved(path string) string {
	if name := existing(path); name != "" || path == filepath.Dir(path) {
		return name
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
