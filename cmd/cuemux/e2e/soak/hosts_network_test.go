package soak

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/cmd/internal/sandbox"
)

// machine is a sandbox with a network namespace of its own.
type machine struct {
	*rig.Box
	t *testing.T
	// pid is that of the process which keeps the namespace.
	pid string
}

func newMachine(t *testing.T) machine {
	box := rig.New(t)
	keeper := box.Command("unshare", "--net", "sleep", "7200")
	if err := keeper.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = keeper.Process.Kill(); _ = keeper.Wait() })
	m := machine{box, t, strconv.Itoa(keeper.Process.Pid)}
	// Until unshare has done its work, entering the namespace would enter the test's own.
	rig.Eventually(t, func() error {
		own, _ := os.Readlink("/proc/self/ns/net")
		if its, err := os.Readlink("/proc/" + m.pid + "/ns/net"); err != nil || its == own {
			return fmt.Errorf("process %s has no namespace of its own: %w", m.pid, err)
		}
		return nil
	})
	m.run("ip link set lo up")
	return m
}

// inside is the prefix that runs a program in the machine's namespace.
func (m machine) inside() []string { return []string{"nsenter", "--target", m.pid, "--net"} }

func (m machine) run(script string) {
	argv := append(m.inside(), "sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; "+script)
	if out, err := m.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		m.t.Errorf("%s: %v: %s", script, err, out)
	}
}

// network is a laptop that reaches its hosts only through a jump host:
//
//	laptop 10.0.0.2 ── 10.0.0.1 jump 10.1.0.1 ── bridge ── 10.1.0.10 and up: h0, h1, …
type network struct {
	laptop, jump machine
	hosts        []machine
}

const laptopAddress = "10.0.0.2"

func hostAddress(i int) string { return fmt.Sprint("10.1.0.", 10+i) }

func newNetwork(t *testing.T, hosts int) network {
	n := network{laptop: newMachine(t), jump: newMachine(t)}
	n.jump.run(`ip link add laptop type veth peer name eth0 netns ` + n.laptop.pid + `
		ip address add 10.0.0.1/24 dev laptop; ip link set laptop up
		ip link add lan type bridge; ip address add 10.1.0.1/24 dev lan; ip link set lan up
		nft 'add table ip cuts
			add set ip cuts silent { type ipv4_addr; }
			add set ip cuts broken { type ipv4_addr; }
			add chain ip cuts in { type filter hook input priority 0; }
			add chain ip cuts out { type filter hook output priority 0; }
			add rule ip cuts in ip saddr @silent drop
			add rule ip cuts out ip daddr @silent drop
			add rule ip cuts in ip saddr @broken meta l4proto tcp reject with tcp reset
			add rule ip cuts out ip daddr @broken tcp flags != rst tcp flags & rst == 0 reject with tcp reset'`)
	n.laptop.run("ip address add " + laptopAddress + "/24 dev eth0; ip link set eth0 up")
	var sshConfig, settings strings.Builder
	serve := func(name string, m machine, address, options string) {
		m.Env = append(m.Env, rig.SharedCopy())
		sshd := m.StartSSHDWith(sandbox.SSHDOptions{Prefix: m.inside(), Address: address})
		fmt.Fprintf(&sshConfig, "Host %s\n%s\nIdentityFile %s/plain\nInclude %s\n", name, options, sshd.Dir, sshd.Config)
	}
	serve("jump", n.jump, "10.0.0.1", "")
	for i := range hosts {
		host, name := newMachine(t), fmt.Sprint("h", i)
		n.hosts = append(n.hosts, host)
		n.jump.run(fmt.Sprintf("ip link add %s type veth peer name eth0 netns %s; ip link set %[1]s master lan up", name, host.pid))
		host.run("ip address add " + hostAddress(i) + "/24 dev eth0; ip link set eth0 up")
		serve(name, host, hostAddress(i), "ProxyJump jump")
		fmt.Fprintf(&settings, "[hosts.%s]\nssh = %[1]q\ndir = %q\n", name, host.Work)
	}
	n.laptop.Settings(settings.String())
	if err := n.laptop.WrapSSH(n.laptop.Write(n.laptop.Root+"/ssh_config", sshConfig.String())); err != nil {
		t.Fatal(err)
	}
	return n
}

// cut stops the jump host's traffic with an address until restore is called. The
// manner is "silent", which drops packets, or "broken", which resets connections.
func (n network) cut(address, manner string) (restore func()) {
	n.jump.run(fmt.Sprintf("nft add element ip cuts %s '{ %s }'", manner, address))
	return func() { n.jump.run(fmt.Sprintf("nft delete element ip cuts %s '{ %s }'", manner, address)) }
}
