package agents

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"cuemux/prompts/lazy"
)

// Identify returns the profile of the agent that runs with these arguments, or
// nil. Only the program counts, or an interpreter's script: `vim claude` is no agent.
func (ps Profiles) Identify(args []string) *Profile {
	if len(args) == 0 {
		return nil
	}
	program := args[0]
	if slices.Contains([]string{"node", "nodejs", "bun", "deno", "python"}, strings.TrimRight(path.Base(program), "0123456789.")) {
		if at := slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") && arg != "run" }); at >= 0 {
			program = args[1+at]
		}
	}
	return ps.first(func(p *Profile) bool { return p.rules.Process.matches(program) })
}

var uuidPattern = lazy.Regexp(`^(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// ResumeID returns the conversation's id, if the arguments name one. A UUID is in lower case.
func (p *Profile) ResumeID(args []string) string {
	if p.rules.Resume.re == nil {
		return ""
	}
	for i, arg := range args {
		id := arg[strings.LastIndexByte(arg, '=')+1:]
		isUUID := uuidPattern().MatchString(id)
		if !isUUID && !p.rules.ResumeID.matches(id) {
			continue
		}
		before := strings.Join(args[:i], " ") + " " + strings.TrimSuffix(arg, id)
		if afterFlag, _ := regexp.MatchString("(?:"+p.rules.Resume.re.String()+")$", before); !afterFlag {
			continue
		}
		if isUUID {
			return strings.ToLower(id)
		}
		return id
	}
	return ""
}

// ResumeArgs returns the arguments that reopen a conversation, or nil if the
// profile does not say how.
func (p *Profile) ResumeArgs(id string) []string {
	if p == nil || p.rules.ResumeWith == "" || !uuidPattern().MatchString(id) && !p.rules.ResumeID.matches(id) {
		return nil
	}
	return strings.Fields(strings.ReplaceAll(p.rules.ResumeWith, "{id}", id))
}

// Outermost returns environ without the variables by which an agent tells that
// it runs inside another.
func (ps Profiles) Outermost(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return ps.first(func(p *Profile) bool { return p.rules.Unset.matches(name) }) != nil
	})
}
