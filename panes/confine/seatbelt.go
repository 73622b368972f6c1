package confine

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// seatbeltBase lets a command read anything, and write only to devices. It may
// not have another program act for it, as `defaults write` has cfprefsd do, or
// signal a process outside. Of the rules that name an operation, the last that
// matches decides; one with a wildcard, such as file-read*, counts only after them all.
//
// It may not look at a process outside either, whose environment holds the variables that it was not
// given. The two fcntls change a file through a descriptor that is open only for reading.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation user-preference-write signal)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny process-info-pidinfo)
(allow signal process-info-pidinfo (target same-sandbox))
(deny system-fcntl (fcntl-command 80 110))
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow pseudo-tty)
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
	for i, folder := range slices.Sorted(maps.Keys(plan.HideNew)) {
		hidden, excepted := pathExpressions(folder, plan.HideNew[folder])
		args = append(args, "-D", fmt.Sprintf("H%d=%s", i, hidden), "-D", fmt.Sprintf("E%d=%s", i, excepted))
		fmt.Fprintf(&profile, `(deny file-read-data (require-all (regex (param "H%d")) (require-not (regex (param "E%[1]d")))))`+"\n", i)
	}
	return append(args, "-p", profile.String())
}

// pathExpressions turns one folder's entry of [Plan.HideNew] into two regular expressions.
func pathExpressions(folder string, patterns []string) (hidden, excepted string) {
	wildcards := strings.NewReplacer(`\*`, `[^/]*`, `\?`, `[^/]`)
	class := regexp.MustCompile(`\\\[(?:\\(\^))?([\w-]+)\\\]`) // as QuoteMeta leaves it
	names, exceptions := []string{"/"}, []string{"/"}          // No name is a slash, so neither group is empty.
	for _, pattern := range patterns {
		if name, excepts := strings.CutPrefix(pattern, "!"); excepts {
			exceptions = append(exceptions, regexp.QuoteMeta(name))
		} else {
			names = append(names, class.ReplaceAllString(wildcards.Replace(regexp.QuoteMeta(pattern)), "[$1$2]"))
		}
	}
	within := func(names []string) string {
		return "^" + regexp.QuoteMeta(strings.TrimSuffix(folder, "/")) + "/(" + strings.Join(names, "|") + ")(/|$)"
	}
	return within(names), within(exceptions)
}
