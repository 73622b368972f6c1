package confine

import (
	"os"
	"slices"
	"strconv"

	"cuemux/panes/confine/entry"
)

// terminalInside is where ttyname(3) finds the task's terminal. /dev/pts is a
// new one, so that no other terminal can be reached.
const terminalInside = "/dev/console"

// binaryInside finds this binary even if it is hidden or has been replaced.
var binaryInside = "/proc/self/fd/" + strconv.Itoa(entry.BinaryFd)

// bubblewrap prepares the sandbox, and returns bwrap's arguments.
//
// It leaves out --new-session, since prompts need /dev/tty. TIOCSTI is harmless
// there: nothing outside reads the runner's inner terminal, whose input is
// discarded between tasks. It also leaves out --die-with-parent, which would end
// what a command leaves running in the background.
func (s *Sandbox) bubblewrap(terminal string) ([]string, error) {
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	s.group = joinGroup(s.plan.Group)
	s.passed = slices.Concat(s.passed, []*os.File{binary}, s.group.namespaces)
	args := append(s.namespaceArguments(), "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
	if terminal != "" {
		args = append(args, "--dev-bind", terminal, terminalInside)
	}
	mounts, err := s.prepareMounts()
	if err != nil {
		return nil, err
	}
	var last []string
	for _, m := range mounts {
		switch {
		case m.access == writable && Within(m.path, "/dev"):
			args = append(args, "--dev-bind", m.path, m.path)
		case m.access == writable:
			args = append(args, "--bind", m.path, m.path)
		case m.access == shown:
			args = append(args, "--ro-bind", m.path, m.path)
		case s.group.mounts && !m.holdsOthers:
			// Leave it to the keeper: bubblewrap rereads the mount table for each mount, which
			// takes quadratic time.
			s.orders = append(s.orders, s.orderFor(m))
		case m.access == readOnly:
			args = append(args, "--ro-bind-try", s.orderFor(m).Detail, m.path)
		case isFolder(m.path):
			// A write to a hidden folder must fail, and not vanish with the command.
			args, last = append(args, "--tmpfs", m.path), append(last, "--remount-ro", m.path)
		default:
			args = append(args, "--ro-bind", os.DevNull, m.path)
		}
	}
	s.orders = append(s.orders, entry.Message{Verb: entry.Start})
	return slices.Concat(args, last, []string{"--", binaryInside, entry.Mode, entry.Keep}), nil
}

func (s *Sandbox) namespaceArguments() []string {
	args := []string{"--unshare-ipc", "--cap-drop", "ALL"}
	if s.group.lease == nil {
		args = append(args, "--unshare-user", "--unshare-pid")
	} else {
		args = append(args, "--userns", strconv.Itoa(entry.UsersFd), "--pidns", strconv.Itoa(entry.ProcessesFd), "--cap-add", "CAP_SYS_ADMIN")
	}
	switch {
	case s.plan.Network:
	case s.group.mounts:
		s.orders = append(s.orders, entry.Message{Verb: entry.JoinNetwork})
	default:
		args = append(args, "--unshare-net")
	}
	return args
}

// prepareMounts makes what the mounts need, and starts to watch their paths.
func (s *Sandbox) prepareMounts() ([]mount, error) {
	limit := fewEntries
	if s.group.mounts {
		limit = manyEntries
		if err := s.copyConfigs(); err != nil {
			return nil, err
		}
	}
	if err := s.share(limit); err != nil {
		return nil, err
	}
	if err := s.reserve(); err != nil {
		return nil, err
	}
	mounts := mountsOf(s.plan, existing)
	if err := s.watch(mounts); err != nil {
		return nil, err
	}
	return mounts, s.tellGit(mounts)
}

// orderFor returns the order that protects or hides a path.
func (s *Sandbox) orderFor(m mount) entry.Message {
	if m.access == hidden {
		return entry.Message{Verb: entry.Hide, Path: m.path}
	}
	order := entry.Message{Verb: entry.Protect, Path: m.path, Detail: m.path}
	if config := s.configAt(m.path); config != nil {
		order.Detail = config.link
	} else if s.own != "" && s.isPlaceholder(m.path) {
		order.Detail = s.placeholderView()
	}
	return order
}
