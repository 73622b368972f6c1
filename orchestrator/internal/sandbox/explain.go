package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"cuemux/panes/confine"
	"cuemux/panes/confine/gitcheck"
)

// signs match what programs print when a sandbox stops them.
var signs = sync.OnceValue(func() (s struct{ readOnly, refused, missing, offline, privilege, word *regexp.Regexp }) {
	s.readOnly = regexp.MustCompile(`(?i)read-only file ?system|EROFS|resource busy|EBUSY`)
	s.refused = regexp.MustCompile(`(?i)operation not permitted|permission denied|EACCES|EPERM|AccessDenied|can only add regular files|unsupported file type|could not lock config`)
	s.missing = regexp.MustCompile(`(?i)no such file|ENOENT|not accessible|cannot connect|error connecting`)
	s.offline = regexp.MustCompile(`(?i)network is unreachable|could ?n.t resolve|could not resolve|name resolution|ENOTFOUND|EAI_AGAIN|UnknownHost|unknown host|` +
		`nodename nor servname|no such host|connect(:| to .*:)? (operation not permitted|EPERM)|` + // as on macOS
		`connection refused|ECONNREFUSED|(could ?n.t|cannot|failed to) connect`)
	s.privilege = regexp.MustCompile(`(?i)no new privileges|sudo: .*(owned by|setuid)|sudo: operation not permitted|operation not permitted: sudo`)
	s.word = regexp.MustCompile("[^\\s'\"`‘’:,;()]+")
	return s
})

// MayHaveStopped reports whether an output shows what any sandbox does to a program.
func MayHaveStopped(output string, failed bool) bool {
	s := signs()
	return s.readOnly.MatchString(output) || failed && (s.refused.MatchString(output) || s.offline.MatchString(output) || s.privilege.MatchString(output))
}

// Explain says what the sandbox of the mode "project" has refused a command, by its output: the
// path, and the setting that decides. It returns "" if the sandbox is not the cause. request is
// called only if the output has such an error.
func Explain(output string, failed bool, request func() Request) string {
	if strings.Contains(output, gitcheck.Refusal) {
		return "the sandbox kept git from a file, as the output says"
	}
	s := signs()
	r := sync.OnceValue(request)
	l := sync.OnceValue(func() layout {
		l, _ := layOut(r())
		return l
	})
	var vague, previous string
	examined := 0
	for line := range strings.Lines(output) {
		readOnly, refused := s.readOnly.MatchString(line), s.refused.MatchString(line)
		if readOnly || refused || failed && s.missing.MatchString(line) {
			// Some programs give the cause on a line after the path.
			for _, path := range pathsIn(line+" "+previous, r().Dir, l().home) {
				if cause := l().causeAt(path, r(), readOnly || refused && failed); cause != "" {
					return cause
				}
			}
			if examined++; examined == 20 {
				break
			}
		}
		switch {
		case readOnly && !strings.Contains(strings.ToLower(line), "busy"):
			vague = "the sandbox lets a command write only in the project and /tmp; `write` under [sandbox] adds a folder"
		case failed && s.offline.MatchString(line) && !r().Network:
			vague = "the sandbox has no network; `network = true` under [sandbox] gives it one"
		case failed && s.privilege.MatchString(line):
			vague = "the sandbox lets no command gain rights"
		}
		if strings.Contains(line, "/") {
			previous = line
		}
	}
	return vague
}

// pathsIn returns the words that may be paths: first the absolute ones, and then the others from the end.
func pathsIn(line, dir, home string) (paths []string) {
	var relative []string
	for _, word := range signs().word.FindAllString(line[:min(len(line), 2000)], -1) {
		if path := expand(strings.TrimRight(word, "."), home, dir); strings.HasPrefix(word, "/") || strings.HasPrefix(word, "~/") {
			paths = append(paths, path)
		} else if _, err := os.Lstat(path); err == nil && path != dir || strings.Contains(word, "/") {
			relative = append([]string{path}, relative...)
		}
	}
	return append(paths, relative...)
}

// causeAt says why a path cannot be read or, if wrote is set, written.
func (l layout) causeAt(path string, r Request, wrote bool) string {
	resolved := filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	covers := func(folders []string) bool { return isInside(path, folders) || isInside(resolved, folders) }
	info, err := os.Stat(path)
	switch isProgram := err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0; {
	case covers(l.hidden) && !covers(l.Show) && (err == nil || wrote):
		return fmt.Sprintf("the sandbox hides %s, by `hide` under [sandbox] or the client's own settings", path)
	case covers(l.Hide[len(l.hidden):]) && (err == nil || wrote):
		return fmt.Sprintf("the sandbox hides %s, through which a command could act outside it; no setting lifts that", path)
	case !wrote:
	case covers(l.ReadOnly) || covers(l.Reserved):
		return fmt.Sprintf("the sandbox protects %s, since programs outside obey it or the client's settings say so; `write` does not lift that", path)
	case r.Frozen && confine.Within(resolved, r.Project):
		return fmt.Sprintf("%s is read-only, as in the client's own sandbox", path)
	case !covers(l.Write) && !isProgram && !confine.Within(path, tempRoot()) && isWritableUnconfined(path):
		return fmt.Sprintf("the sandbox does not let a command write %s; `write` under [sandbox] adds a folder", path)
	}
	return ""
}

// isWritableUnconfined reports whether the person could write a path, or create it.
func isWritableUnconfined(path string) bool {
	for {
		const mayWrite = 2
		if err := syscall.Access(path, mayWrite); !os.IsNotExist(err) {
			return err == nil
		}
		path = filepath.Dir(path)
	}
}
