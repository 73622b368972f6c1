package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// login returns the end of a prefix that runs shell code first, as a login file does.
func login(code string) []string { return []string{"/bin/sh", "-c", code + `; exec "$@"`, "sh"} }

func TestAHostThatCannotBeUsedNamesTheCause(t *testing.T) {
	l := newLaptop(t)
	far := l.newFarBox()
	// fake puts a program of this name first on PATH, and gives the host no copy of cuemux.
	fake := func(name, script string) []string {
		dir, _ := os.MkdirTemp(far.Root, "fake")
		far.Write(dir+"/"+name, "#!/bin/sh\n"+script+"\n")
		return login(fmt.Sprintf("PATH=%s:$PATH XDG_DATA_HOME=%[1]s/data", dir))
	}
	type failure struct{ prefix, want []string }
	cases := map[string]failure{
		"platform":   {fake("uname", "echo FreeBSD riscv64"), []string{`"FreeBSD riscv64", is not supported`}},
		"no-build":   {fake("uname", "echo Darwin x86_64"), []string{"build of cuemux for darwin-amd64", "make install HOSTS=darwin/amd64"}},
		"unwritable": {[]string{"XDG_DATA_HOME=" + far.Write("file", "") + "/below"}, []string{"cannot be copied", "Not a directory"}},
		"damaged":    {fake("head", rig.Need(t, "head")+` "$@"; echo extra`), []string{"arrived damaged"}},
		"no-exec":    {fake("chmod", "true"), []string{"does not run there", "noexec"}},
		"no-home":    {[]string{"HOME="}, []string{"HOME is not set"}},
		"exits":      {login("echo 'Account expired'; exit 1"), []string{"exit status 1", "login file", "Account expired"}},
		"floods":     {login("yes motd"), []string{"printed more than 256 KB", "login file", "motd"}},
		"escapes":    {login(`printf 'no\033[2J\007 way' >&2; exit 9`), []string{"exit status 9", "no [2J way"}},
		"no-program": {[]string{"/no/such/docker"}, []string{"/no/such/docker", "No such file"}},
	}
	if rig.IsLinuxRoot() { // only root can mount, and only on Linux
		mounted := func(options string) []string {
			return append([]string{"unshare", "--mount"}, login("unset XDG_DATA_HOME; mount -t tmpfs -o "+options+` tmpfs "$HOME"`)...)
		}
		cases["full"] = failure{mounted("size=1m"), []string{"cannot be copied", "No space left"}}
		cases["read-only"] = failure{mounted("ro"), []string{"cannot be copied", "Read-only file system"}}
	}
	if runtime.GOOS == "darwin" && runtime.GOARCH == "amd64" {
		delete(cases, "no-build")
	}
	for name, c := range cases {
		l.addByPrefix(name, far, c.prefix...)
	}
	l.configure(fmt.Sprintf("[hosts.no-dir]\n%s\ndir = '~/gone'", rig.PrefixFor(far.Env)))
	client := l.Serve()
	for name, c := range cases {
		text := client.Fails("zsh", rig.Args{"command": "touch ran", "host": name})
		contains(t, text, append(c.want, "host "+name+" cannot be used", "[ERROR task_id=none")...)
	}
	contains(t, client.Fails("zsh", rig.Args{"command": "touch ran", "host": "no-dir"}), "its dir, ~/gone, is not a folder")
	if drafts, _ := filepath.Glob(far.Root + "/fake*/data/cuemux/bin/*/draft*"); len(drafts) > 0 {
		t.Errorf("drafts are left: %v", drafts)
	}
}

func TestALoginFileThatPrintsDoesNoHarm(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHost("box")
	for _, file := range []string{".bashrc", ".zshenv"} { // whichever the login shell reads
		far.Write(far.Home+"/"+file, `[ -n "$CUEMUX_TASK" ] || { printf 'Welcome!\n{"key":1}\nno newline'; echo warning >&2; echo x >> ~/read; }`+"\n")
	}
	expect(t, l.Serve().Zsh("echo hi", onBuild), "hi\n", 0)
	if rig.IsLinuxRoot() { // root's login shell is known to be bash
		awaitMark(t, far.Box, far.Home+"/read")
	}
}

func TestALoginFileThatWaitsIsNamed(t *testing.T) {
	l := newLaptop(t)
	l.Setenv("CUEMUX_HOST_TIMEOUT", "2")
	l.addByPrefix("build", l.newFarBox(), login("echo 'Update now? [Y/n]'; cat >/dev/null")...)
	contains(t, l.Serve().Fails("zsh", zshOnBuild("true")), "did not answer for 2s", "may be waiting for input", "Update now?")
}

func TestSSHFailuresNameTheCause(t *testing.T) {
	l := newLaptop(t)
	far := l.sshHost("box", "Host nowhere", "  ProxyCommand sh -c 'echo no route to nowhere >&2'", "Host moved", "  UserKnownHostsFile "+l.Root+"/old_keys")
	l.Write(l.Root+"/old_keys", "box "+read(far.Box, far.sshd.Dir+"/plain.pub"))
	for _, name := range []string{"nowhere", "refused", "moved"} {
		l.configure(fmt.Sprintf("[hosts.%s]\nssh = %[1]q", name))
	}
	c := l.Serve()
	fails := func(host string) string { return c.Fails("zsh", rig.Args{"command": "true", "host": host}) }
	contains(t, fails("nowhere"), "exit status 255", "no route to nowhere")
	contains(t, fails("refused"), "refused the sign-in", "Permission denied (publickey")
	contains(t, fails("moved"), "host key has changed")
	contains(t, c.Text("zsh_health", nil), `"nowhere":"down"`, `"build":"not connected"`)
}

func TestACopyIsMadeOnceAndReplacedIfDamaged(t *testing.T) {
	l := newLaptop(t)
	far := rig.New(t)
	for _, program := range []string{"sh", "uname", "head", "mkdir", "chmod", "mv", "rm", map[string]string{"linux": "sha256sum", "darwin": "shasum"}[runtime.GOOS]} {
		if err := os.Symlink(rig.Need(t, program), filepath.Join(far.Bin, program)); err != nil {
			t.Fatal(err)
		}
	}
	far.Setenv("PATH", far.Bin) // neither tmux nor zsh
	l.addByPrefix("build", far)
	c := l.Serve()
	r := c.Zsh("echo hi", onBuild)
	expect(t, r, "hi\n", 0)
	contains(t, r.Notes, "tmux is not installed")
	c.Close()

	copies, _ := filepath.Glob(far.Home + "/.local/share/cuemux/bin/*/*")
	if len(copies) != 1 {
		t.Fatalf("the copies are %v", copies)
	}
	before, _ := os.Stat(copies[0])
	l.cuemux(0, "host", "connect", "build")
	if after, _ := os.Stat(copies[0]); !os.SameFile(before, after) {
		t.Error("it was copied again")
	}
	if err := os.Remove(copies[0]); err != nil {
		t.Fatal(err)
	}
	far.Write(copies[0], "#!/bin/sh\n: > "+far.Work+"/ran\n")
	contains(t, l.cuemux(0, "logs", r.ID), "hi")
	if _, err := os.Stat(far.Work + "/ran"); err == nil {
		t.Error("the damaged copy ran")
	}
}

func TestAnUpgradeLeavesLiveTasksReadable(t *testing.T) {
	l := newLaptop(t)
	far := rig.New(t)
	l.addByPrefix("build", far)
	old := l.Serve()
	r := old.Zsh("read 'word?Word: '; echo got $word", onBuild)

	upgraded := l.Write(l.Root+"/upgraded", read(l.Box, l.Cuemux)+"another build")
	c := l.Connect(l.Command(upgraded, "serve"))
	c.Text("zsh_send", rig.Args{"task_id": r.ID, "input": "it", "wait": 0})
	contains(t, c.Poll(r.ID, rig.Args{"wait_for": "got it"}).Output, "got it")
	expect(t, old.Zsh("echo still", onBuild), "still\n", 0)
	if copies, _ := filepath.Glob(far.Home + "/.local/share/cuemux/bin/*/cuemux"); len(copies) != 2 {
		t.Errorf("the copies are %s", strings.Join(copies, " "))
	}
}
