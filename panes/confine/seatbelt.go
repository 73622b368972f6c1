package confine

import (
	"fmt"
	"slices"
	"strings"
)

// seatbeltBase lets a command read anything, and write only to devices. It may
// not have another program act for it, as `defaults write` has cfprefsd do, or
// signal a process outside. Of the rules that name an operation, the last that
// matches decides; one with a wildcard, such as file-read*, counts only after them all.
//
// A sandbox refuses every setuid program. ps is one, and only prints, so it runs outside.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation user-preference-write signal)
(allow signal (target same-sandbox))
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow pseudo-tty)
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(allow file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

// seatbeltOffline leaves a command its loopback, which tests and build tools need.
// Names are looked up through mDNSResponder's socket.
const seatbeltOffline = `(deny network-outbound (remote ip "*:*") (remote unix-socket (literal "/private/var/run/mDNSResponder")))
(deny network-inbound (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

// seatbeltArguments returns sandbox-exec's arguments. Paths are passed as
// parameters, so that no character in one can change the profile.
func seatbeltArguments(plan Plan, terminal string) (args []string) {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if !plan.Network {
		profile.WriteString(seatbeltOffline)
	}
	if terminal != "" {
		plan.Write = append(slices.Clone(plan.Write), terminal)
	}
	plan.ReadOnly = slices.Concat(plan.ReadOnly, plan.Forbidden)
	// Each rule names what it takes back from a rule for an outer folder: a hook's
	// scratch folder lies in the hidden state folder.
	rules := map[access]string{
		writable: "(allow file-read-data file-write* (subpath %[1]s))\n(allow network-outbound (remote unix-socket (subpath %[1]s)))\n",
		shown:    "(allow file-read-data (subpath %[1]s))\n",
		readOnly: "(deny file-write* (subpath %[1]s))\n",
		hidden:   "(deny file-read-data file-write* (subpath %[1]s))\n(deny network-outbound (remote unix-socket (subpath %[1]s)))\n",
	}
	for i, m := range mountsOf(plan, resolved) {
		name := fmt.Sprintf(`(param "P%d")`, i)
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, m.path))
		if !m.pins {
			fmt.Fprintf(&profile, rules[m.access], name)
		}
		if m.access == writable {
			fmt.Fprintf(&profile, "(deny file-write-unlink (literal %s))\n", name)
		}
	}
	return append(args, "-p", profile.String())
}
