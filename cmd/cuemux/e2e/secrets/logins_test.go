package secrets

import "testing"

func TestAClientsLoginIsMaskedWhereverItsFolderIs(t *testing.T) {
	box, m := newBox(t), newMaker(12)
	usual, moved := m.value(32), m.value(32)
	box.Setenv("CODEX_HOME", box.Home+"/work-codex")
	box.Write(box.Home+"/.codex/auth.json", `{"tokens":{"refresh_token":"`+usual+`"}}`)
	box.Write(box.Home+"/work-codex/auth.json", `{"tokens":{"refresh_token":"`+moved+`"}}`)
	output := box.Serve().Zsh("cat ~/.codex/auth.json ~/work-codex/auth.json").Output
	hides(t, "the reply", output, usual, moved)
	contains(t, output, maskOf("refresh_token@~/.codex/auth.json"), maskOf("refresh_token@~/work-codex/auth.json"))
}
