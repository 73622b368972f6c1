package gitcheck

import (
	"slices"
	"strings"
)

// has reports whether one of these flags is given, alone or joined with others as in -fdx.
func (c *call) has(flags ...string) bool {
	for _, arg := range c.args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(arg, "=")
		for _, flag := range flags {
			isJoined := len(flag) == 2 && len(arg) > 1 && len(arg) < 6 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg[1:], flag[1:])
			if name == flag || isJoined {
				return true
			}
		}
	}
	return false
}

// value returns the value of a flag, or "".
func (c *call) value(flags ...string) string {
	for i, arg := range c.args {
		if name, value, isJoined := strings.Cut(arg, "="); slices.Contains(flags, name) && isJoined {
			return value
		} else if slices.Contains(flags, arg) && i+1 < len(c.args) {
			return c.args[i+1]
		}
	}
	return ""
}

// operands returns the arguments that are neither flags nor the values of those
// in valued, before "--" and after it.
func (c *call) operands(valued ...string) (before, after []string) {
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case arg == "--":
			return before, c.args[i+1:]
		case slices.Contains(valued, arg):
			i++
		case arg == "-":
			before = append(before, "@{-1}")
		case !strings.HasPrefix(arg, "-"):
			before = append(before, arg)
		}
	}
	return before, nil
}

// commit returns the id of a revision, or "" if it is none.
func (c *call) commit(revision string) string {
	return c.output("rev-parse", "--quiet", "--verify", revision+"^{commit}")
}

// changed returns the files that `git diff` finds with these arguments, from the worktree's root.
func (c *call) changed(args ...string) []string {
	return names(c.output(append([]string{"-c", "diff.relative=false", "diff", "--name-only", "--no-renames", "-z"}, args...)...))
}

func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

func first(list []string, otherwise string) string {
	if len(list) > 0 {
		return list[0]
	}
	return otherwise
}
