package notice

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// macScript gets its texts as arguments, so that none of them is ever script.
const macScript = `function run(argv) {
  const app = Application.currentApplication();
  app.includeStandardAdditions = true;
  app.displayNotification(argv[1], {withTitle: argv[0]});
}`

// bodyEscapes keeps a body literal: daemons read markup in it, and notify-send
// reads backslash escapes.
var bodyEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`)

func toDesktop(ctx context.Context, n Notice) (skipped string, err error) {
	body := strings.Join(n.details(), "\n")
	if osascript, err := exec.LookPath("osascript"); err == nil {
		return "", run(ctx, osascript, []string{"-l", "JavaScript", "-e", macScript, n.headline(), body}, nil, "")
	}
	bus := sessionBus()
	if bus == "" {
		return "there is no desktop session (no D-Bus session bus)", nil
	}
	if _, err := exec.LookPath("notify-send"); err != nil {
		return "", errors.New("notify-send is not installed; on Debian and Ubuntu it is in libnotify-bin")
	}
	args := []string{"--app-name=cuemux", "--icon=utilities-terminal", "--", n.headline(), bodyEscapes.Replace(body)}
	return "", run(ctx, "notify-send", args, []string{"DBUS_SESSION_BUS_ADDRESS=" + bus}, "")
}

// sessionBus returns the address of the desktop's bus, or "". Codex passes on
// neither variable, so the place where systemd puts the bus counts too.
func sessionBus() string {
	if address := os.Getenv("DBUS_SESSION_BUS_ADDRESS"); address != "" {
		return address
	}
	socket := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid())) + "/bus"
	if _, err := os.Stat(socket); err != nil {
		return ""
	}
	return "unix:path=" + socket
}
