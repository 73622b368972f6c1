package protocol

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestUnknownArgumentsAreNotedButGeminisIsNot(t *testing.T) {
	c := rig.New(t).Serve()
	if got := c.Text("iterm_ping", rig.Args{"message": 7, "wait_for_previous": true}); got != "pong: 7" {
		t.Errorf("got %q", got)
	}
	if got := c.Text("iterm_ping", rig.Args{"message": nil, "colour": "red"}); !strings.HasPrefix(got, "pong\n[unknown argument \"colour\"") {
		t.Errorf("got %q", got)
	}
}

func TestOversizedMessageIsRefusedAndTheServerGoesOn(t *testing.T) {
	c := rig.New(t).Serve()
	_, err := c.Call(t.Context(), "iterm_ping", rig.Args{"message": strings.Repeat("x", 33<<20)})
	if err == nil || !strings.Contains(err.Error(), "32 MB") {
		t.Errorf("got %v", err)
	}
	if got := c.Text("iterm_ping", nil); got != "pong" {
		t.Errorf("got %q", got)
	}
}
