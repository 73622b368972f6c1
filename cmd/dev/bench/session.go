package main

import (
	"errors"
	"fmt"
	"time"
)

// sessionWithManyVariables shows whether a session's cost grows faster than its environment. It
// takes off the time of the bare shell, since bash's own start grows with the square.
func sessionWithManyVariables() comparison {
	return comparison{
		work: "what a session adds to bash, with 10,000 variables", against: "the same with 1,000", limit: 10, aim: 10, rounds: 7, gap: settle,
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
	inSession := calling(client, "zsh", args{"command": "echo $SETTING_7", "session": "s"}, "value7\n[COMPLETED")
	bare := l.running("value7\n", "bash", "-c", "echo $SETTING_7")
	return func() (time.Duration, error) {
		whole, err := inSession()
		shell, failed := bare()
		return whole - shell, errors.Join(err, failed)
	}, err
}
