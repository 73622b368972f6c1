package soak

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/mcpclient"
	"cuemux/panes/proc"
)

// secret is made up. It is in each project's .env.
const secret = "q7Zk2Lw9Xr4Tb8Vn1Hs6Jd3Fm5"

// world is a repository under Claude Code, with the prefix installed, and a host.
type world struct {
	t         *testing.T
	box, host *rig.Box
	server    *rig.Client
	random    *rand.Rand
	faults    []fault
	// view leads into the mount namespace in which the project and the state folder share a small disk.
	view string
}

func newWorld(t *testing.T, number uint64, faults ...fault) *world {
	w := &world{t: t, box: rig.New(t), host: rig.New(t), faults: faults, random: rand.New(rand.NewPCG(*seed, number))}
	box := w.box
	box.Setenv("CUEMUX_BACKEND", "tmux")
	box.Setenv("SHELL", rig.Need(t, "bash"))
	if w.has(fullDisk) {
		w.mountSmallDisk()
	}
	w.host.Env = append(w.host.Env, rig.SharedCopy())
	w.host.Write(".env", "PAYMENT_KEY="+secret+"\n")
	box.Settings(fmt.Sprintf("[hosts.far]\n%s\ndir = %q\n", rig.PrefixFor(w.host.Env), w.host.Work))
	box.Write(box.Home+"/.gitconfig", "[user]\nname = a\nemail = a@example.test\n[init]\ndefaultBranch = main\n")
	w.sh(`ln -s "$0" ../bin/cuemux; PATH=` + box.Bin + ` cuemux install claude
		echo PAYMENT_KEY=` + secret + ` > .env; printf '.env\nround-*\n' > .gitignore
		git init -q; git add .; git commit -qm start`)
	box.Setenv("CLAUDE_CODE_SHELL_PREFIX", box.Home+"/.claude/cuemux-shell")
	w.serve()
	return w
}

func (w *world) mountSmallDisk() {
	if !rig.IsLinuxRoot() {
		w.t.Skip("only root can mount a small disk")
	}
	holder := w.box.Command("unshare", "--mount", "sh", "-ec", `cd ..; mkdir disk state; mount -t tmpfs -o size=16m small disk
		mkdir -m 700 disk/work disk/state; mount --bind disk/work work; mount --bind disk/state state; touch mounted; exec sleep 3600`)
	w.must(holder.Start())
	go func() { _ = holder.Wait() }()
	w.awaitFile(w.box.Root + "/mounted")
	w.view = fmt.Sprintf("/proc/%d/root", holder.Process.Pid)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) awaitFile(path string) {
	w.t.Helper()
	rig.Eventually(w.t, func() error { _, err := os.Stat(path); return err })
}

// command prepares a program that sees the world's disk.
func (w *world) command(words ...string) *exec.Cmd {
	if w.view != "" {
		words = append([]string{"nsenter", "--mount=" + strings.TrimSuffix(w.view, "root") + "ns/mnt", "--wd=" + w.view + w.box.Work}, words...)
	}
	return w.box.Command(words[0], words[1:]...)
}

// sh runs a person's script in the project. Its $0 is cuemux.
func (w *world) sh(script string) string {
	w.t.Helper()
	out, err := w.command("sh", "-ec", script, w.box.Cuemux).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func (w *world) serve() {
	w.server = w.box.ConnectWith(w.command(w.box.Cuemux, "serve"), mcpclient.Identity{Name: "claude-code"})
}

// begin makes a call in the background. The reply is empty if the server dies first.
func (w *world) begin(tool string, args rig.Args) (reply func() string) {
	server, replied := w.server, make(chan string, 1)
	go func() {
		ctx, cancel := context.WithTimeout(w.t.Context(), 2*time.Minute)
		defer cancel()
		result, _ := server.Call(ctx, tool, args)
		if ctx.Err() == context.DeadlineExceeded {
			w.t.Errorf("%s hangs", tool)
		}
		replied <- result.Text
	}()
	return func() string { return w.masked(<-replied) }
}

// masked returns a text that must not hold the secret.
func (w *world) masked(text string) string {
	w.t.Helper()
	if strings.Contains(text, secret) {
		w.t.Errorf("the secret is in %.2000q", text)
	}
	return text
}

func (w *world) checkNoSecretIsStored() {
	for _, dir := range []string{w.view + w.box.State, w.box.Home, w.host.State} {
		for path, info := range rig.Files(dir) {
			if info.Mode().IsRegular() && !strings.Contains(path, "/checkpoints/objects/") {
				if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secret)) {
					w.t.Errorf("the secret is in %s", path)
				}
			}
		}
	}
}

// fault is something that goes wrong while work is under way.
type fault string

const (
	killedServer  fault = "killed server"
	killedTmux    fault = "killed tmux"
	killedRunners fault = "killed runners"
	fullDisk      fault = "full disk"
	stalledLink   fault = "stalled link"
)

func (w *world) has(faults ...fault) bool {
	for _, f := range faults {
		if f == w.faults[0] || f == w.faults[1] {
			return true
		}
	}
	return false
}

// strike causes a fault, and returns what ends it.
func (w *world) strike(f fault) (cure func()) {
	signal := func(sig syscall.Signal, processes ...proc.Identity) {
		for _, p := range processes {
			_ = p.Signal(sig)
		}
	}
	switch f {
	case killedServer:
		w.server.Kill()
		return w.serve
	case killedTmux:
		for _, p := range w.box.Processes() {
			if strings.HasPrefix(p.Name, "tmux") {
				signal(syscall.SIGKILL, p.Identity())
			}
		}
	case killedRunners:
		signal(syscall.SIGKILL, w.box.Runners()...)
	case fullDisk:
		// A few blocks stay free, so that writes fail at various points.
		filler := w.view + w.box.Root + "/disk/filler"
		_ = os.WriteFile(filler, make([]byte, 16<<20), 0o600)
		info, err := os.Stat(filler)
		w.must(err)
		w.must(os.Truncate(filler, info.Size()-w.random.Int64N(8)<<12))
		return func() { w.must(os.Remove(filler)) }
	case stalledLink:
		var link []proc.Identity
		for _, p := range w.host.Processes() {
			if p.Parent == w.server.Cmd.Process.Pid {
				link = append(link, p.Identity())
			}
		}
		if len(link) == 0 {
			w.t.Fatal("there is no link to stall")
		}
		signal(syscall.SIGSTOP, link...)
		return func() { signal(syscall.SIGCONT, link...) }
	}
	return func() {}
}
