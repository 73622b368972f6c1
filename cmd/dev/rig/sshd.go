package rig

import "cuemux/cmd/internal/sandbox"

// SSHD is an OpenSSH server of one test's own.
type SSHD = sandbox.SSHD

// StartSSHD starts a server on loopback, which lasts until the test ends.
func (b *Box) StartSSHD() SSHD {
	b.t.Helper()
	return b.StartSSHDWith(sandbox.SSHDOptions{})
}

// StartSSHDWith is StartSSHD with options.
func (b *Box) StartSSHDWith(options sandbox.SSHDOptions) SSHD {
	b.t.Helper()
	Need(b.t, "ssh-keygen")
	server, err := b.Sandbox.StartSSHD(options)
	if server.Stop != nil {
		b.t.Cleanup(server.Stop)
	}
	if err != nil {
		b.t.Fatal(err)
	}
	return server
}

// IsLinuxRoot reports whether a test can make a mount namespace of its own.
func IsLinuxRoot() bool { return sandbox.IsLinuxRoot() }
