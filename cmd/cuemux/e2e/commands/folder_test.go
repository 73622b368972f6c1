package commands

import (
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestACommandForAFolderThatIsGoneIsRefused(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Write("a/keep", "")
	c, in := box.Serve(), rig.Args{"session": "s"}
	wipe := rig.Args{"command": "rm -rf *", "session": "s"}
	expect(t, c.Zsh("export K=1; mkdir -p a/b/c && cd a/b/c && rm -r ../../b", in), "", 0)
	contains(t, c.Fails("zsh", wipe), box.Work+"/a/b/c is gone, so nothing was run", "will run in "+box.Work+"/a,")
	expect(t, c.Zsh("ls; echo $K", in), "keep\n1\n", 0)

	// A file in the folder's place, and a folder outside the project.
	expect(t, c.Zsh("mkdir f && cd f && rmdir ../f && : > "+box.Work+"/a/f", in), "", 0)
	contains(t, c.Fails("zsh", wipe), "will run in "+box.Work+"/a,")
	expect(t, c.Zsh("mkdir ~/x && cd ~/x && rmdir ~/x", in), "", 0)
	contains(t, c.Fails("zsh", wipe), "will run in "+box.Work+",")
	expect(t, c.Zsh("cd a", in), "", 0)

	moved := box.Root + "/moved"
	if err := os.Rename(box.Work, moved); err != nil {
		t.Fatal(err)
	}
	contains(t, c.Fails("zsh", rig.Args{"command": "rm -rf *"}), "will run in "+moved+",")
	expect(t, c.Zsh("pwd; ls a"), moved+"\nf\nkeep\n", 0)
	contains(t, c.Fails("zsh", wipe), "will run in "+moved+"/a,")

	if err := os.RemoveAll(moved); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		contains(t, c.Fails("zsh", wipe), "only once it is back")
		contains(t, c.Fails("zsh", rig.Args{"command": "rm -rf *"}), "only once it is back")
	}
	expect(t, c.Zsh("pwd", rig.Args{"cwd": box.Home}), box.Home+"\n", 0)
}

func TestAHugeCwdIsNotEchoed(t *testing.T) {
	t.Parallel()
	text := rig.New(t).Serve().Fails("zsh", rig.Args{"command": "true", "cwd": strings.Repeat("d/", 5<<20)})
	if contains(t, text, "no path can be"); len(text) > 500 {
		t.Errorf("the reply has %d bytes", len(text))
	}
}

func TestTheFirstReplySaysWhenCommandsRunInTheHomeFolder(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	serve := box.Command(box.Cuemux, "serve", "--backend", "pty")
	serve.Dir = box.Home
	c := box.Connect(serve)
	contains(t, c.Zsh("true").Notes, "commands run in "+box.Home, "--project")
	if notes := c.Zsh("true").Notes; notes != "" {
		t.Errorf("the second reply has %s", notes)
	}
}
