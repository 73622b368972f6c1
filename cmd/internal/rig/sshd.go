package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// SSHD is an OpenSSH server of one test's own, on loopback. It lets in the
// user who runs the test, by key, with the sandbox's HOME and PATH.
type SSHD struct {
	// Config is the file to give to `ssh -F`. It names these hosts:
	//
	//	box       logs in at once
	//	locked    asks for the key's Passphrase, then logs in
	//	password  asks for the user's password, which no test knows
	//	stranger  asks whether to trust the host's key, then logs in
	Config string
	// SSH is `ssh -F Config`, to be followed by a host.
	SSH        string
	Passphrase string
}

// StartSSHD starts a server that lasts until the test ends.
func (b *Box) StartSSHD() SSHD {
	b.t.Helper()
	dir := filepath.Join(b.Root, "ssh")
	s := SSHD{Config: dir + "/config", SSH: "ssh -F " + dir + "/config", Passphrase: "Zq7-wXv9-Jk4p-Ty2"}
	b.Write(dir+"/authorized_keys", "")
	hostKey := b.makeKey(dir+"/host", "")
	b.Write(dir+"/authorized_keys", b.makeKey(dir+"/plain", "")+b.makeKey(dir+"/locked", s.Passphrase))
	b.Write(dir+"/known_hosts", "box "+hostKey)

	var port int
	Eventually(b.t, func() (err error) { // Another test may take the port first.
		if port, err = freePort(); err == nil {
			err = b.runSSHD(dir, port)
		}
		return err
	})
	b.Write(s.Config, fmt.Sprintf(`Host locked
  IdentityFile %[1]s/locked
Host password
  PreferredAuthentications password
Host stranger
  UserKnownHostsFile %[1]s/no_known_hosts
Host box stranger
  IdentityFile %[1]s/plain
Host *
  HostName 127.0.0.1
  Port %[2]d
  HostKeyAlias box
  UserKnownHostsFile %[1]s/known_hosts
  GlobalKnownHostsFile /dev/null
  IdentitiesOnly yes
  IdentityAgent none
  KexAlgorithms curve25519-sha256
`, dir, port))
	return s
}

// makeKey writes a key pair and returns the public half.
func (b *Box) makeKey(path, passphrase string) string {
	b.t.Helper()
	out, err := b.Command(Need(b.t, "ssh-keygen"), "-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", path).CombinedOutput()
	if err == nil {
		out, err = os.ReadFile(path + ".pub")
	}
	if err != nil {
		b.t.Fatalf("ssh-keygen: %v: %s", err, out)
	}
	return string(out)
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// runSSHD returns when the server listens, or has failed to.
func (b *Box) runSSHD(dir string, port int) error {
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		sshd = Need(b.t, "/usr/sbin/sshd")
	}
	config := b.Write(dir+"/sshd_config", fmt.Sprintf(`ListenAddress 127.0.0.1:%d
HostKey %[2]s/host
AuthorizedKeysFile %[2]s/authorized_keys
SetEnv HOME=%s "PATH=%s:%s" LANG=C.UTF-8
PidFile none
StrictModes no
PermitRootLogin yes
PermitUserRC no
PrintMotd no
PrintLastLog no
MaxStartups 100
`, port, dir, b.Home, b.Bin, os.Getenv("PATH")))
	log := b.Write(dir+"/log", "")
	cmd := b.Command(sshd, "-D", "-f", config, "-E", log)
	if IsLinuxRoot() {
		// Root's sshd needs /run/sshd and records logins: it gets its own folders.
		const private = `mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /var/log && mkdir /run/sshd && exec "$@"`
		cmd = b.Command("unshare", append([]string{"--mount", "sh", "-c", "exec 2>>" + log + "; " + private, "sh"}, cmd.Args...)...)
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	// sshd overwrites its environment, by which the sandbox knows its processes.
	b.t.Cleanup(func() { _ = cmd.Process.Kill(); <-ended })
	Eventually(b.t, func() error {
		said, _ := os.ReadFile(log)
		select {
		case <-ended:
			err = fmt.Errorf("sshd ended: %s", said)
		default:
			if err = nil; !strings.Contains(string(said), "Server listening") {
				return fmt.Errorf("sshd does not listen: %s", said)
			}
		}
		return nil
	})
	return err
}

// IsLinuxRoot reports whether a test can make a mount namespace of its own.
func IsLinuxRoot() bool { return runtime.GOOS == "linux" && os.Geteuid() == 0 }
