package hosts

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAPollOfSeveralMachinesMasksThisOnesSecrets(t *testing.T) {
	l := newLaptop(t)
	near := "q7Zr" + "4mK9" + "2xV8" + "near"
	l.Setenv("NEAR_TOKEN", near)
	far := l.prefixHost("build")
	far.Write("copy", near+"\n")
	c := l.Serve()
	here := c.Zsh("true").ID
	there := c.Zsh("echo started; "+gate("go")+"; cat copy", running, onBuild).ID
	far.Write("go", "")
	contains(t, c.Text("zsh_poll", rig.Args{"task_ids": []string{here, there}, "all": true, "wait": 60}), "[masked:"+"NEAR_TOKEN]")
}
