package confine

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"cuemux/panes/confine/entry"
	"cuemux/panes/proc"
)

// A group is a set of commands that share user and pid namespaces, and a loopback if they have no
// network. So one command can find, reach and stop a server that another has started, but no
// outside process. A pid namespace ends with its first process, the holder. The holder stays while
// anybody has a shared lock on the lease, a file that records the holder's identity.

// holder is the text of a lease.
type holder struct {
	Version int           `json:"v"`
	Process proc.Identity `json:"process"`
	// Mounts is false where a keeper may not mount: before Linux 5.12, or under
	// an AppArmor profile that takes the right from bubblewrap's children.
	Mounts bool `json:"mounts"`
}

const leaseVersion = 1

// held are the leases that this process keeps for the rest of its life, so that
// only its first command waits for a holder to start.
var held struct {
	sync.Mutex
	leases map[string]*os.File
}

// HoldGroup starts the plan's group if needed, and keeps it alive. A runner must not call it,
// since the holder would count as part of its task. If it fails, each command is a group of its
// own.
func HoldGroup(plan Plan) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	held.Lock()
	defer held.Unlock()
	lease, err := lockShared(plan.Group)
	if err != nil {
		return err
	}
	if held.leases == nil {
		held.leases = map[string]*os.File{}
	}
	_ = held.leases[plan.Group].Close() // its file may have been swept from /tmp
	held.leases[plan.Group] = lease
	if _, alive := holderOf(lease); alive {
		return nil
	}
	starting, err := os.OpenFile(plan.Group+".start", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer starting.Close()
	if err := syscall.Flock(int(starting.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	if _, alive := holderOf(lease); alive {
		return nil
	}
	started, err := startHolder(plan)
	if err != nil {
		return err
	}
	text, _ := json.Marshal(started)
	return os.WriteFile(plan.Group, text, 0o600)
}

func lockShared(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_SH); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func holderOf(lease *os.File) (h holder, alive bool) {
	text := make([]byte, 512)
	n, _ := lease.ReadAt(text, 0)
	return h, json.Unmarshal(text[:n], &h) == nil && h.Version == leaseVersion && h.Process.Alive()
}

func startHolder(plan Plan) (h holder, err error) {
	link, theirs, err := newLink()
	if err != nil {
		return h, err
	}
	defer link.Close()
	defer theirs.Close()
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return h, err
	}
	defer binary.Close()
	lease, err := os.OpenFile(plan.Group, os.O_RDWR, 0)
	if err != nil {
		return h, err
	}
	defer lease.Close()
	// The holder keeps a capability, which also keeps commands out of its /proc/1/root.
	// With --dev, bubblewrap would nest two user namespaces.
	args := []string{"--unshare-user", "--unshare-pid", "--as-pid-1", "--cap-drop", "ALL", "--cap-add", "CAP_SYS_ADMIN", "--ro-bind", "/", "/", "--proc", "/proc"}
	if !plan.Network {
		args = append(args, "--unshare-net")
	}
	const patience = 20 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	bwrap := exec.CommandContext(ctx, plan.Program, append(args, "--", binaryInside, entry.Mode, entry.Hold)...)
	bwrap.Dir, bwrap.Env, bwrap.ExtraFiles = "/", plan.Env, []*os.File{theirs, binary, lease}
	bwrap.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := bwrap.Start(); err != nil {
		return h, err
	}
	defer func() { // The holder needs no parent.
		cancel()
		_ = bwrap.Wait()
	}()
	theirs.Close()
	_ = link.SetReadDeadline(time.Now().Add(patience))
	report, err := entry.Receive(bufio.NewReader(link))
	for _, p := range proc.Descendants(bwrap.Process.Pid) {
		if err == nil && p.Name == entry.Name {
			return holder{Version: leaseVersion, Process: p.Identity(), Mounts: report.Detail == ""}, nil
		}
	}
	return h, fmt.Errorf("%s did not start a holder", plan.Program)
}

// membership is one command's place in a group. The zero value is none.
type membership struct {
	lease *os.File
	// namespaces are in the order of their descriptors in package entry.
	namespaces []*os.File
	mounts     bool
}

func joinGroup(path string) membership {
	lease, err := lockShared(path)
	if err != nil {
		return membership{}
	}
	h, alive := holderOf(lease)
	m := membership{lease: lease, mounts: h.Mounts}
	for _, kind := range []string{"user", "pid", "net"} {
		namespace, err := os.Open(fmt.Sprintf("/proc/%d/ns/%s", h.Process.PID, kind))
		m.namespaces, alive = append(m.namespaces, namespace), alive && err == nil
	}
	if alive && h.Process.Alive() { // Checked again, in case the pid was reused meanwhile.
		return m
	}
	for _, file := range append(m.namespaces, lease) {
		_ = file.Close()
	}
	return membership{}
}

// IsInGroup reports whether the command shares a pid namespace with others. They know its
// processes by that namespace's pids.
func (s *Sandbox) IsInGroup() bool { return s.group.lease != nil }
