package main

import (
	"cmp"
	"fmt"
	"time"

	"cuemux/cmd/internal/mcpclient"
)

func readNearTheEnd() comparison {
	return comparison{
		work: "`zsh_read` near the end of a 200 MB log", against: "the same in a 20 MB log", limit: 2, aim: 1.1,
		rounds: 100, gap: 5 * time.Millisecond,
		prepare: func(l *lab) (work, floor step, err error) {
			client, err := l.serve()
			if err != nil {
				return nil, nil, err
			}
			work, err = reading(client, 23_400_000)
			floor, floorErr := reading(client, 2_640_000)
			return work, floor, cmp.Or(err, floorErr)
		},
	}
}

func reading(client *mcpclient.Client, lines int) (step, error) {
	text, err := callText(client, "zsh", args{"command": fmt.Sprint("seq 1 ", lines), "yield_after": 120}, "exit=0")
	line := lines - 5000
	return calling(client, "zsh_read", args{"task_id": mcpclient.ParseReply(text).ID, "from_line": line, "lines": 1},
		fmt.Sprintf("%d:%d\n", line, line)), err
}
