package main

import (
	"fmt"
	"io"
	"os"

	"github.com/creack/pty"
)

const (
	floodCommand = "seq 1 5000000"
	floodBytes   = 38888896
)

func flood() comparison {
	return comparison{
		work: "`seq 1 5000000`", against: "`seq … \\| cat > file`", limit: 1.6, aim: 1.3, rounds: 15, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			work, err = l.flooding(false)
			piped := l.running("", "zsh", "-c", floodCommand+" | cat > file")
			return work, checked(piped, func() error {
				defer os.Remove(l.Work + "/file")
				if info, err := os.Stat(l.Work + "/file"); err != nil || info.Size() < floodBytes {
					return fmt.Errorf("the file is short: %w", err)
				}
				return nil
			}), err
		},
	}
}

func floodInTerminal() comparison {
	return comparison{
		work: "`seq 1 5000000` with `pty`", against: "a bare pty, drained", limit: 1.5, aim: 1.1, rounds: 5, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			work, err = l.flooding(true)
			return work, timed(func() error {
				cmd := l.Command("zsh", "-c", floodCommand)
				terminal, err := pty.Start(cmd)
				if err != nil {
					return err
				}
				defer terminal.Close()
				if n, _ := io.Copy(io.Discard, terminal); n < floodBytes { // the end is an error on Linux
					return fmt.Errorf("only %d bytes came", n)
				}
				return cmd.Wait()
			}), err
		},
	}
}

func (l *lab) flooding(inTerminal bool) (step, error) {
	client, err := l.serve()
	return calling(client, "zsh", args{"command": floodCommand, "pty": inTerminal, "yield_after": 120},
		"1:1\n2:2\n3:3\n", "5000000:5000000\n", "bytes omitted", "exit=0"), err
}
