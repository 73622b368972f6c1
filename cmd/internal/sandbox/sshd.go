package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// SSHD is an OpenSSH server of a sandbox's own. It lets in the current user, by
// key, with the sandbox's environment.
type SSHD struct {
	// Dir holds its files. Config is the one to give to `ssh -F`, which names these hosts:
	//
	//	box       logs in at once
	//	locked    asks for the key's Passphrase, then logs in
	//	password  asks for the user's password, which no test knows
	//	stranger  asks whether to trust the host's key, then logs in
	//	refused   has no key that the server accepts
	Dir, Config string
	// SSH is `ssh -F Config`, to be followed by a host.
	SSH        string
	Passphrase string
	Port       int
	// Stop ends the server, but not the sessions that it has started.
	Stop func()
}

// SSHDOptions says how to start an SSHD. The zero value listens on loopback.
type SSHDOptions struct {
	// Env replaces the sandbox's environment for sessions.
	Env []string
	// Config holds further lines for sshd_config.
	Config string
	// Prefix runs the server in a network namespace, where it listens on Address.
	Prefix  []string
	Address string
}

// StartSSHD returns once the server listens.
func (s *Sandbox) StartSSHD(options SSHDOptions) (SSHD, error) {
	dir, err := os.MkdirTemp(s.Root, "ssh")
	if err != nil {
		return SSHD{}, err
	}
	d := SSHD{Dir: dir, Config: dir + "/config", SSH: "ssh -F " + dir + "/config", Passphrase: "Zq7-wXv9-Jk4p-Ty2"}
	const makeKeys = `for key in host: plain: "locked:$0"; do ssh-keygen -q -t ed25519 -a 1 -N "${key#*:}" -f "${key%%:*}" || exit; done
		cat plain.pub locked.pub > authorized_keys; echo "box $(cat host.pub)" > known_hosts`
	keygen := s.Command("/bin/sh", "-c", makeKeys, d.Passphrase)
	keygen.Dir, keygen.Env = dir, []string{"HOME=" + s.Home, "PATH=" + os.Getenv("PATH")}
	if out, err := keygen.CombinedOutput(); err != nil {
		return d, fmt.Errorf("ssh-keygen: %w: %s", err, out)
	}
	options.Address = cmp.Or(options.Address, "127.0.0.1")
	if options.Env == nil {
		options.Env = s.Env
	}
	for try := 0; try < 10 && d.Stop == nil; try++ { // another test may take the port first
		if d.Port, err = freePort(); err == nil {
			d.Stop, err = s.runSSHD(d, options)
		}
	}
	return d, errors.Join(err, os.WriteFile(d.Config, fmt.Appendf(nil, clientConfig, dir, options.Address, d.Port), 0o600))
}

const clientConfig = `Host locked
  IdentityFile %[1]s/locked
Host password
  PreferredAuthentications password
Host refused
  PreferredAuthentications publickey
  IdentityFile %[1]s/host
Host stranger
  UserKnownHostsFile %[1]s/no_known_hosts
Host box stranger
  IdentityFile %[1]s/plain
Host *
  HostName %[2]s
  Port %[3]d
  HostKeyAlias box
  UserKnownHostsFile %[1]s/known_hosts
  GlobalKnownHostsFile /dev/null
  IdentitiesOnly yes
  IdentityAgent none
  KexAlgorithms curve25519-sha256
`

const serverConfig = `ListenAddress %[2]s:%[3]d
HostKey %[1]s/host
AuthorizedKeysFile %[1]s/authorized_keys
SetEnv %[4]s
PidFile none
StrictModes no
PermitRootLogin yes
PermitUserRC no
PrintMotd no
PrintLastLog no
MaxStartups 100
%[5]s
`

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// runSSHD returns when the server listens, or has failed to.
func (s *Sandbox) runSSHD(d SSHD, options SSHDOptions) (stop func(), err error) {
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		sshd = "/usr/sbin/sshd"
	}
	config, log := d.Dir+"/sshd_config", d.Dir+"/log"
	settings := fmt.Appendf(nil, serverConfig, d.Dir, options.Address, d.Port, setEnv(options.Env), options.Config)
	if err := errors.Join(os.WriteFile(config, settings, 0o600), os.WriteFile(log, nil, 0o600)); err != nil {
		return nil, err
	}
	argv := []string{sshd, "-D", "-f", config, "-E", log}
	if IsLinuxRoot() {
		// Root's sshd needs /run/sshd and records logins: it gets its own folders.
		const private = `mount -t tmpfs tmpfs /run && mount -t tmpfs tmpfs /var/log && mkdir /run/sshd && exec "$@"`
		argv = append([]string{"unshare", "--mount", "sh", "-c", "exec 2>>" + log + "; " + private, "sh"}, argv...)
	}
	argv = slices.Concat(options.Prefix, argv)
	cmd := s.Command(argv[0], argv[1:]...)
	cmd.Env = []string{"HOME=" + s.Home, "PATH=" + os.Getenv("PATH")}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	// Remove would miss it: sshd overwrites the environment by which a sandbox knows its processes.
	stop = func() { _ = cmd.Process.Kill(); <-ended }
	for timeout := time.After(time.Minute); ; {
		said, _ := os.ReadFile(log)
		if strings.Contains(string(said), "Server listening") {
			return stop, nil
		}
		select {
		case <-time.After(5 * time.Millisecond):
			continue
		case <-ended:
		case <-timeout:
		}
		stop()
		said, _ = os.ReadFile(log)
		return nil, fmt.Errorf("sshd does not listen: %s", said)
	}
}

// setEnv words an environment for sshd, where the first entry for a name wins.
// TERM is the client's to send.
func setEnv(env []string) string {
	var words []string
	for _, entry := range slices.Backward(env) {
		if !strings.HasPrefix(entry, "TERM=") && !strings.Contains(entry, "\n") {
			words = append(words, `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(entry)+`"`)
		}
	}
	return strings.Join(words, " ")
}

// WrapSSH puts an ssh first on PATH that reads this config file. The real one
// would read that of the real home folder, whatever HOME says.
func (s *Sandbox) WrapSSH(config string) error {
	ssh, err := exec.LookPath("ssh")
	if err != nil {
		return err
	}
	// A child forked meanwhile would hold the file open for writing, so sh writes it.
	script := fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", ssh, config)
	return exec.Command("/bin/sh", "-c", `printf %s "$1" > "$0" && chmod 755 "$0"`, s.Bin+"/ssh", script).Run()
}

// IsLinuxRoot reports whether this process can make namespaces of its own.
func IsLinuxRoot() bool { return runtime.GOOS == "linux" && os.Geteuid() == 0 }
