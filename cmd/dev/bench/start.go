package main

import "time"

func serverStart() comparison {
	return comparison{
		work: "start to `initialize` answered", against: "`zsh -c`", limit: 4, aim: 2.5, rounds: 40, gap: 20 * time.Millisecond,
		prepare: func(l *lab) (work, floor step, err error) {
			return func() (time.Duration, error) {
				began := time.Now()
				client, err := l.serve()
				took := time.Since(began)
				if err == nil {
					client.Close()
				}
				return took, err
			}, l.running("hi\n", "zsh", "-c", "echo hi"), nil
		},
	}
}
