package safety_test

import "testing"

func TestTheClientsSocketsAreHidden(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	codex, claude := box.Write(box.Home+"/.codex/app-server-control/socket", "x"), box.Write(box.Home+"/messages/socket", "x")
	other := box.Write(box.Home+"/other", "seen")
	box.Setenv("CLAUDE_CODE_MESSAGING_SOCKET", claude)
	client := box.Serve()
	wantIn(t, client.Zsh("cat "+other).Output, "seen")
	fails(t, client, "grep x "+codex, "grep x "+claude)
}
