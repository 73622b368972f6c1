package platform

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// awkwardText would be markup, an escape, an option or script if it were not kept as text.
const awkwardText = `<b>a</b> &amp; \n "); quit(); ("`

func askWithAwkwardText(box *rig.Box) (id string) {
	box.Setenv("CUEMUX_NOTIFY", "on")
	box.Setenv("CUEMUX_NOTIFY_AFTER", "0")
	return box.Serve().Zsh(": '" + awkwardText + "'; printf -- '-u Sure? [y/N] '; read x").ID
}

// startDaemon starts a program that the sandbox will end, and returns the first
// line that it prints.
func startDaemon(t *testing.T, box *rig.Box, program string, args ...string) string {
	t.Helper()
	daemon := box.Command(rig.Need(t, program), args...)
	out, err := daemon.StdoutPipe()
	must(t, err)
	must(t, daemon.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	go func() { _ = daemon.Wait() }()
	return strings.TrimSpace(line)
}

func TestARealNotificationDaemonGetsTheNotice(t *testing.T) {
	rig.LinuxOnly(t, "macOS has no D-Bus, and its route is tested with the stand-in")
	t.Parallel()
	box := rig.New(t)
	// Only this variable names the bus, as on a desktop whose client has dropped the other.
	box.Setenv("XDG_RUNTIME_DIR", box.Root)
	config := box.Write("bus.conf", `<busconfig><type>session</type><listen>unix:path=`+box.Root+`/bus</listen>
		<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	bus := "DBUS_SESSION_BUS_ADDRESS=" + startDaemon(t, box, "dbus-daemon", "--config-file", config, "--print-address")
	display := "DISPLAY=:" + startDaemon(t, box, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24")
	box.Write("dunstrc", "[global]\nmarkup = full\n")
	dunst := box.Command("sh", "-c", `exec env "$@" >received`, "sh", bus, display, rig.Need(t, "dunst"), "-print", "-config", "dunstrc")
	must(t, dunst.Start())
	go func() { _ = dunst.Wait() }()
	rig.Eventually(t, func() error { return box.Command("env", bus, "notify-send", "ready").Run() })

	id := askWithAwkwardText(box)
	var received []byte
	rig.Eventually(t, func() error {
		if received, _ = os.ReadFile(box.Work + "/received"); !strings.Contains(string(received), "cuemux attach "+id) {
			return fmt.Errorf("dunst has printed %s", received)
		}
		return nil
	})
	contains(t, string(received), "appname: 'cuemux'", "summary: 'cuemux (work): a command has a question'",
		`body: ': '&lt;b&gt;a&lt;/b&gt; &amp;amp; \n "); quit(); ("'`, "\n-u Sure? [y/N]\n")
}

func TestAMacGetsTheNotice(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	mac := box.Mac()
	id := askWithAwkwardText(box)
	rig.Eventually(t, func() error {
		if len(mac.State().Notifications) == 0 {
			return os.ErrNotExist
		}
		return nil
	})
	contains(t, mac.State().Notifications[0], "cuemux (work): a command has a question\n: '"+awkwardText, "\n-u Sure? [y/N]\ncuemux attach "+id)
}
