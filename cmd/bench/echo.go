package main

import (
	"time"

	"cuemux/cmd/internal/mcpclient"
)

func echoSpaced() comparison {
	return comparison{
		work: "`echo hi`, calls 80 ms apart", against: "`zsh -c`", limit: 1.7, aim: 1.2,
		rounds: 60, gap: settle, prepare: prepareEcho,
	}
}

// echoInNewWindow is too slow a pace for windows to be reused.
func echoInNewWindow() comparison {
	return comparison{
		work: "`echo hi`, each in a new window", against: "`zsh -c`", limit: 2, aim: 1.2,
		rounds: 60, gap: 150 * time.Millisecond, prepare: prepareEcho,
	}
}

func echoBackToBack() comparison {
	return comparison{
		work: "`echo hi`, back to back", against: "`zsh -c`", limit: 2.3, aim: 1.5,
		rounds: 6, gap: settle, batch: 100, prepare: prepareEcho,
	}
}

func prepareEcho(l *lab) (work, floor step, err error) {
	client, err := l.serve()
	return echoing(client), l.bareEcho(), err
}

func echoing(client *mcpclient.Client) step {
	return calling(client, "zsh", args{"command": "echo hi"}, "hi\n[COMPLETED", "exit=0")
}

func (l *lab) bareEcho() step { return l.running("hi\n", "zsh", "-c", "echo hi") }
