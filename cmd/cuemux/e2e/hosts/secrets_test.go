package hosts

import (
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestTheSecretsOfBothMachinesAreMasked(t *testing.T) {
	l := newLaptop(t)
	near, theirs := "q7Zr"+"4mK9"+"2xV8"+"near", "w3Lp"+"8nB2"+"5cD6"+"far1"
	l.Setenv("NEAR_TOKEN", near)
	far := l.prefixHost("build")
	far.Write(".env", "VENDOR="+theirs+"\n")
	far.Write("copy", near+"\n")
	c := l.Serve()
	r := c.Zsh("cat .env copy", onBuild)
	expect(t, r, "VENDOR=[masked:"+"VENDOR@.env]\n[masked:"+"NEAR_TOKEN]\n", 0)
	contains(t, c.Fails("zsh", rig.Args{"host": "build", "command": "cat > .env", "stdin": r.Output}), "only the mask of a secret")
}
