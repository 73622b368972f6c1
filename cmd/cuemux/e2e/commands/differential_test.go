package commands

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"cuemux/cmd/dev/rig"
	"cuemux/panes/shell"
)

// corpus reads a file of commands. A line that starts with "+" goes on with the command before it.
func corpus(t *testing.T, name string, atLeast int) (commands []string) {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "+"):
			commands[len(commands)-1] += "\n" + line[1:]
		case line != "" && !strings.HasPrefix(line, "## "):
			commands = append(commands, line)
		}
	}
	if len(commands) < atLeast {
		t.Fatalf("%s has only %d commands", name, len(commands))
	}
	return commands
}

// plantTree makes the files that the commands of the corpora work on.
func plantTree(t *testing.T, box *rig.Box, dir string) {
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	for path, content := range map[string]string{
		"a.tmp": "", "b.tmp": "", "list": "src/main.go\nsrc/sub/util.go\n", "data.csv": "name,n\nann,1\nbo b,22\n", ".hidden": "h\n", "two words.txt": "2\n",
		"src/main.go": "package main\n", "src/sub/util.go": "package sub\n", "keep/f": "k\n", "old/f": "o\n", "app/auth/f": "", "log1": "", "log12": "",
	} {
		box.Write(filepath.Join(dir, path), content)
	}
}

func filesIn(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			info, _ := entry.Info()
			content, _ := os.ReadFile(path)
			files[path] = fmt.Sprint(info.Mode(), " ", string(content))
		}
		return nil
	})
	return files
}

// bare runs a command without cuemux, and returns its output as a reply has it, and its status.
func bare(box *rig.Box, dir string, argv ...string) (string, int) {
	plain := box.Command(argv[0], argv[1:]...)
	plain.Dir = dir
	out, _ := plain.CombinedOutput()
	exit := plain.ProcessState.ExitCode()
	if status := plain.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		exit = 128 + int(status.Signal())
	}
	if len(out) > 0 && out[len(out)-1] != '\n' {
		out = append(out, '\n')
	}
	return string(out), exit
}

// agreeWith runs each command in a bare shell and through cuemux, on the same
// files. Every third one runs in a session too, which must change nothing.
func agreeWith(t *testing.T, commands []string, shell ...string) {
	box := quickBox(t)
	box.Setenv("SHELL", rig.Need(t, "zsh"))
	box.Write(box.Home+"/.zshrc", "setopt extendedglob; alias ll='ls -l' ls='ls -F'; greet() { print hello $1 }\n")
	c, dir := agent(box), box.Work+"/tree"
	plantTree(t, box, dir)
	untouched := filesIn(dir)
	changes := func() map[string]string {
		files := filesIn(dir)
		if !maps.Equal(files, untouched) {
			plantTree(t, box, dir)
		}
		return files
	}
	for i, command := range commands {
		want, exit := bare(box, dir, append(shell, command)...)
		wantFiles := changes()
		ways := []rig.Args{{}}
		if i%3 == 0 && !strings.Contains(command, "# no session") {
			ways = append(ways, rig.Args{"session": fmt.Sprint("s", i)})
		}
		for _, way := range ways {
			r := c.Zsh(command, way, rig.Args{"cwd": dir, "stdin": ""})
			if r.Output != want || r.Fields["exit"] != strconv.Itoa(exit) {
				t.Errorf("%s %v\n got %s %.400q\nwant %d %.400q", command, way, r.Fields["exit"], r.Output, exit, want)
			}
			if files := changes(); !maps.Equal(files, wantFiles) {
				t.Errorf("%s %v\n left %q\n want %q", command, way, files, wantFiles)
			}
		}
	}
}

func TestBashCodeMeansWhatItDoesInBash(t *testing.T) {
	if !shell.Shell(rig.Need(t, "bash")).HasGlobstar() {
		t.Skip("the first bash on PATH is too old to say what the corpus means")
	}
	agreeWith(t, corpus(t, "bash.txt", 200), "bash", "-O", "globstar", "-c")
}

func TestZshCodeMeansWhatItDoesInZsh(t *testing.T) {
	agreeWith(t, corpus(t, "zsh.txt", 40), "zsh", "-c")
}
