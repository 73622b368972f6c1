package main

import (
	"fmt"
	"os"
	"time"

	"cuemux/cmd/internal/mcpclient"
)

func echoSpaced() comparison {
	return comparison{
		work: "`echo hi`, calls 80 ms apart", against: "`bash -c`", limit: 2, aim: 1.5,
		rounds: 60, gap: settle, prepare: prepareEcho,
	}
}

// echoInNewWindow is too slow a pace for windows to be reused.
func echoInNewWindow() comparison {
	return comparison{
		work: "`echo hi`, each in a new window", against: "`bash -c`", limit: 2, aim: 1.5,
		rounds: 60, gap: 150 * time.Millisecond, prepare: prepareEcho,
	}
}

func echoBackToBack() comparison {
	return comparison{
		work: "`echo hi`, back to back", against: "`bash -c`", limit: 2.3, aim: 1.5,
		rounds: 6, gap: settle, batch: 100, prepare: prepareEcho,
	}
}

// echoWithSlowZshrc also checks that initialize does not wait for the start-up files.
func echoWithSlowZshrc() comparison {
	const slowness = 2 * time.Second
	return comparison{
		work: "`echo hi`, with a .zshrc of 2 s and 500 functions", against: "`bash -c`", limit: 2, aim: 1.5, rounds: 60, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			zshrc := fmt.Sprintf("sleep %g; export FROM_RC=yes; for n in {1..500}; eval \"f$n() { echo $n }; alias a$n=f$n\"\n", slowness.Seconds())
			if err := os.WriteFile(l.Home+"/.zshrc", []byte(zshrc), 0o600); err != nil {
				return nil, nil, err
			}
			l.Setenv("SHELL", "zsh")
			began := time.Now()
			client, err := l.serve()
			if err != nil {
				return nil, nil, err
			} else if took := time.Since(began); took > slowness/2 {
				return nil, nil, fmt.Errorf("initialize took %s", took)
			}
			_, err = callText(client, "zsh", args{"command": "echo $FROM_RC; a7"}, "yes\n7\n")
			return echoing(client), l.bareEcho(), err
		},
	}
}

func prepareEcho(l *lab) (work, floor step, err error) {
	client, err := l.serve()
	return echoing(client), l.bareEcho(), err
}

func echoing(client *mcpclient.Client) step {
	return calling(client, "zsh", args{"command": "echo hi"}, "hi\n[COMPLETED", "exit=0")
}

func (l *lab) bareEcho() step { return l.running("hi\n", "bash", "-c", "echo hi") }
