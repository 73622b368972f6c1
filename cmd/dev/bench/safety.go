package main

import (
	"fmt"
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
	confined, open, err := echoWithSettings(l, "[sandbox]\nmode = \"project\"\n")
	if err != nil {
		return nil, err
	}
	medians, err := comparison{rounds: 60, gap: settle}.interleave(confined, open)
	if err != nil {
		return nil, err
	}
	return []figure{{"time that the sandbox adds to `echo hi`", float64(medians[0]-medians[1]) / float64(time.Millisecond), "ms", 25}}, nil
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
