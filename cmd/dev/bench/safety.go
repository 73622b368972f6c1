package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"time"
)

func echoWithRules() comparison {
	var rules []string
	for i := range 25 {
		rules = append(rules, fmt.Sprintf(`"git push%[1]d --force*", "tool%[1]d *", "* --drop-%[1]d *", "curl%[1]d * | sh"`, i))
	}
	return comparison{
		work: "`echo hi` with 100 rules", against: "the same without", limit: 1.1, aim: 1.03, rounds: 200, gap: settle,
		prepare: func(l *lab) (work, floor step, err error) {
			return echoWithSettings(l, "[rules]\ndeny = ["+strings.Join(rules, ",\n")+"]\n")
		},
	}
}

// sandboxCost is what the sandbox adds to `echo hi` in a git repository.
func sandboxCost(l *lab) ([]figure, error) {
	if out, err := l.Command("git", "init", "-q").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("git init: %w: %s", err, out)
	}
	l.Setenv("TMPDIR", l.Root)
	var figures []figure
	for _, hidden := range []int{0, 100, 1000} {
		entries := make([]string, hidden)
		for i := range entries {
			entries[i] = fmt.Sprintf(`"key-%d"`, i)
			if err := os.WriteFile(fmt.Sprintf("%s/key-%d", l.Work, i), nil, 0o600); err != nil {
				return nil, err
			}
		}
		confined, open, err := echoWithSettings(l, "[sandbox]\nmode = \"project\"\nhide = ["+strings.Join(entries, ", ")+"]\n")
		if err != nil {
			return nil, err
		}
		medians, err := comparison{rounds: 40, gap: settle}.interleave(confined, open)
		if err != nil {
			return nil, err
		}
		cost := figure{fmt.Sprintf("the same with %d hidden files", hidden), float64(medians[0]-medians[1]) / float64(time.Millisecond), "ms", 0}
		switch hidden {
		case 0:
			cost.name, cost.limit = "time that the sandbox adds to `echo hi`", 25
		case 1000:
			cost.limit = math.Round(10 * figures[1].value)
		}
		figures = append(figures, cost)
	}
	return figures, nil
}

// echoWithSettings returns `echo hi` on a server with these settings, and on one with none.
func echoWithSettings(l *lab, settings string) (with, without step, err error) {
	plain, err := l.twin()
	if err != nil {
		return nil, nil, err
	}
	if without, _, err = prepareEcho(plain); err != nil {
		return nil, nil, err
	}
	l.Setenv("CUEMUX_CONFIG", l.Root+"/config.toml")
	if err := os.WriteFile(l.Root+"/config.toml", []byte(settings), 0o600); err != nil {
		return nil, nil, err
	}
	with, _, err = prepareEcho(l)
	return with, without, err
}
