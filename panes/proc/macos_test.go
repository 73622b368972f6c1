package proc

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"
)

// No sample here was captured on a Mac. The layouts are macOS's own, from the
// source of its kernel (xnu-11417), and the values in them are made up.

// testdata/macos/kern.proc.all was written by a C compiler from that source's
// struct kinfo_proc, so its offsets owe nothing to those in kinfo.go. It holds
// an iTerm2 tab on /dev/ttys003, newest process first as the kernel lists them.
func TestMacOSProcessTable(t *testing.T) {
	data, err := os.ReadFile("testdata/macos/kern.proc.all")
	if err != nil {
		t.Fatal(err)
	}
	var got []Process
	for row := range slices.Chunk(data, kinfoSize) {
		got = append(got, parseKinfo((*[kinfoSize]byte)(row)))
	}
	const ttys003 = 16<<24 | 3
	want := []Process{
		{PID: 4305, Parent: 4300, Group: 4300, Foreground: 4300, TTY: ttys003, State: Zombie, Started: 1760000070_000005, Name: "git"},
		{PID: 4300, Parent: 4102, Group: 4300, Foreground: 4300, TTY: ttys003, Started: 1760000060_999999, Name: "codex-aarch64-ap"},
		{PID: 4200, Parent: 4102, Group: 4200, Foreground: 4300, TTY: ttys003, State: Stopped, Started: 1760000030_000000, Name: "vim"},
		{PID: 4102, Parent: 4101, Group: 4102, Foreground: 4300, TTY: ttys003, Started: 1760000001_250000, Name: "zsh"},
		{PID: 4101, Parent: 900, Group: 4101, Foreground: 4300, TTY: ttys003, Started: 1760000001_000000, Name: "login"},
		{PID: 900, Parent: 1, Group: 900, Started: 1760000000_000000, Name: "iTermServer-3.6."},
		{Started: 1759990000_000000, Name: "kernel_task"},
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
	if below := NewTable(got).Descendants(4101); !slices.Equal(below, []Process{want[3], want[1], want[2]}) {
		t.Errorf("below login: %+v", below)
	}
}

const kernelStrings = "\x00\x00\x00\x00ptr_munge=\x00\x00\x00main_stack=\x00\x00executable_file=0x1a01000010,0x28289a\x00th_port=\x00\x00"

// procArgsOf lays a reply out as exec_extract_strings and sysctl_procargsx do.
func procArgsOf(count uint32, path, rest string) []byte {
	padding := strings.Repeat("\x00", 8-len(path)%8)
	return append(binary.LittleEndian.AppendUint32(nil, count), path+padding+rest...)
}

func TestMacOSArguments(t *testing.T) {
	for name, c := range map[string]struct {
		reply     []byte
		args, env []string
	}{
		"an agent": {
			procArgsOf(3, "/Users/a/.local/bin/claude", "claude\x00--resume\x00a b\x00HOME=/Users/a\x00TMUX=/tmp/s,7,0\x00"+kernelStrings),
			[]string{"claude", "--resume", "a b"}, []string{"HOME=/Users/a", "TMUX=/tmp/s,7,0"},
		},
		"a login shell, whose path needs no padding and whose environment is withheld": {
			procArgsOf(1, "/bin/sh", "-sh\x00"), []string{"-sh"}, nil,
		},
		"empty arguments, and one like a variable": {
			procArgsOf(4, "/usr/bin/env", "env\x00\x00A=1\x00\x00"), []string{"env", "", "A=1", ""}, nil,
		},
		"node after it has set its title": {
			procArgsOf(2, "/opt/homebrew/bin/node", "gemini\x00\x00\x00\x00\x00\x00\x00\x00HOME=/Users/a\x00"+kernelStrings),
			[]string{"gemini", ""}, []string{"HOME=/Users/a"},
		},
		"no environment":               {procArgsOf(1, "/usr/local/bin/x", "x\x00"+kernelStrings), []string{"x"}, nil},
		"cut short":                    {procArgsOf(3, "/bin/zsh", "zsh\x00-"), []string{"zsh", "-"}, nil},
		"refused, as for root's login": {nil, nil, nil},
	} {
		if args, env := parseProcArgs(c.reply); !slices.Equal(args, c.args) || !slices.Equal(env, c.env) {
			t.Errorf("%s: args %q, env %q", name, args, env)
		}
	}
}

func FuzzParseProcArgs(f *testing.F) {
	f.Add(procArgsOf(2, "/bin/zsh", "zsh\x00-l\x00A=1\x00"+kernelStrings))
	f.Add(procArgsOf(1<<31, "", ""))
	f.Fuzz(func(t *testing.T, reply []byte) {
		args, env := parseProcArgs(reply)
		if len(args) > 0 && len(args) > int(binary.LittleEndian.Uint32(reply)) || slices.Contains(env, "") {
			t.Errorf("args %q, env %q", args, env)
		}
	})
}
