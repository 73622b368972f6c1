package main

import (
	"fmt"
)

// sessionWithManyVariables shows whether a session's cost grows faster than its environment.
func sessionWithManyVariables() comparison {
	return comparison{
		work: "`echo` in a session, with 10,000 variables", against: "the same with 1,000", limit: 10, aim: 10, rounds: 7, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			other, err := l.twin()
			if err != nil {
				return nil, nil, err
			}
			if work, err = l.echoingInSession(10_000); err != nil {
				return nil, nil, err
			}
			floor, err = other.echoingInSession(1_000)
			return work, floor, err
		},
	}
}

func (l *lab) echoingInSession(variables int) (step, error) {
	for i := range variables {
		l.Setenv(fmt.Sprintf("SETTING_%d", i), fmt.Sprintf("value%d", i))
	}
	client, err := l.serve()
	return calling(client, "zsh", args{"command": "echo $SETTING_7", "session": "s"}, "value7\n[COMPLETED"), err
}
