package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"

	"cuemux/cmd/internal/mcpclient"
)

// job is one piece of a day's work, as a model would ask for it.
type job struct {
	name  string
	start args
	// answers are zsh_send's arguments, one for each prompt.
	answers []args
	// want must be in the replies.
	want []string
	// classicNeedsPTY marks a program that asks only if stdin is a terminal.
	classicNeedsPTY bool
}

const daysProject = `git init -q; git config user.name A; git config user.email a@example.test
for n in 1 2 3; do echo $n >file; git add file; git commit -qm "step $n"; done
printf '#!/bin/sh\nfor n in 1 2 3 4 5 6 7 8 9 10; do echo "compiling part $n"; sleep 1; done\n' >build
printf '#!/bin/bash\nread -p "Drop the tables? [y/N] " a; read -p "Database: " d; echo "dropped $d"\n' >migrate
chmod +x build migrate
cat >test_many.py <<'END'
import unittest
class Many(unittest.TestCase): pass
for n in range(3000): setattr(Many, f"test_{n:04}", lambda self, n=n: self.assertNotEqual(n, 1500))
END`

func daysWork() []job {
	keys := func(names ...string) args { return args{"keys": names} }
	return []job{
		{name: "a 10 s build", start: args{"command": "./build"}, want: []string{"part 10", "exit=0"}},
		{name: "a failing suite of 3,000 tests", start: args{"command": "python3 -m unittest -v"}, want: []string{"test_1500) ... FAIL", "exit=1"}},
		{
			name: "a scaffolder, 5 answers", start: args{"command": "$MENUS/.bin/create-vite"}, classicNeedsPTY: true, want: []string{"cd shop"},
			answers: []args{{"input": "shop"}, keys("Down", "Enter"), keys("Enter"), keys("Enter"), keys("Right", "Enter")},
		},
		{
			name: "a rebase", want: []string{"2 commits", "exit=0"},
			start: args{"command": `git -c sequence.editor='perl -pi -e "s/pick/fixup/ if $. == 2"' rebase -i HEAD~2 && echo $(git rev-list --count HEAD) commits`},
		},
		{name: "a script that asks twice", start: args{"command": "./migrate"}, answers: []args{{"input": "y"}, {"input": "shop"}}, want: []string{"dropped shop"}},
		{name: "a dev server", start: args{"command": "python3 -m http.server -b 127.0.0.1 0", "background": true, "wait_for": "Serving"}, want: []string{"Serving"}},
	}
}

// printDay prints what the model pays for each job under each preset. Under agent,
// a job must take one call, and one more for each answer, and all replies under 8 KB.
func printDay(binary string) (failures error) {
	cells := map[string][]string{}
	for _, preset := range []string{"classic", "agent"} {
		failures = errors.Join(failures, inLab(binary, func(l *lab) error {
			d, err := l.prepareDay(preset)
			if err != nil {
				return err
			}
			cells["tools/list"] = append(cells["tools/list"], fmt.Sprint(d.toolsBytes, " bytes"))
			err = within(float64(d.toolsBytes), 16<<10)
			total := 0
			for _, j := range daysWork() {
				if j.classicNeedsPTY && preset == "classic" {
					j.start["pty"] = true
				}
				d.calls, d.replyBytes = 0, 0
				err = errors.Join(err, d.play(j))
				cells[j.name] = append(cells[j.name], fmt.Sprintf("%d, %d bytes", d.calls, d.replyBytes))
				total += d.replyBytes
				if fewest := 1 + len(j.answers); preset == "agent" && d.calls > fewest {
					err = errors.Join(err, fmt.Errorf("%s took %d calls, not %d", j.name, d.calls, fewest))
				}
			}
			cells["all replies"] = append(cells["all replies"], fmt.Sprint(total, " bytes"))
			if preset == "agent" {
				err = errors.Join(err, within(float64(total), 8000))
			}
			return err
		}))
	}
	fmt.Println("\n| Calls and replies | classic | agent |\n|---|---|---|")
	for _, j := range append(daysWork(), job{name: "all replies"}, job{name: "tools/list"}) {
		if row := cells[j.name]; len(row) == 2 {
			fmt.Printf("| %s | %s | %s |\n", j.name, row[0], row[1])
		}
	}
	return failures
}

func (l *lab) prepareDay(preset string) (*driver, error) {
	menus, err := l.Menus()
	if err != nil {
		return nil, err
	}
	l.Setenv("MENUS", menus)
	// A version manager's shim would need the real HOME.
	if err := os.Symlink("/usr/bin/python3", l.Bin+"/python3"); err != nil {
		return nil, err
	}
	if out, err := l.Command("sh", "-ec", daysProject).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return l.drive(l.binary + " serve --preset " + preset)
}

// play answers each prompt, and polls only while a reply leaves the state open.
func (d *driver) play(j job) error {
	const mostCalls = 40
	replies, err := d.call("zsh", j.start)
	first := mcpclient.ParseReply(replies)
	running, asks := first.State == "RUNNING" && j.start["background"] == nil, first.Fields["waiting"] != ""
	for answers := j.answers; err == nil && running && d.calls < mostCalls; {
		tool, arguments := "zsh_poll", args{"task_id": first.ID}
		if asks && len(answers) > 0 {
			maps.Copy(arguments, answers[0])
			tool, answers = "zsh_send", answers[1:]
		}
		var text string
		text, err = d.call(tool, arguments)
		replies += text
		var sent struct{ Status, Waiting string }
		if json.Unmarshal([]byte(text), &sent) == nil {
			running, asks = cmp.Or(sent.Status, "running") == "running", sent.Waiting != ""
		} else {
			polled := mcpclient.ParseReply(text)
			running, asks = polled.State == "RUNNING", polled.Fields["waiting"] != ""
		}
	}
	return errors.Join(err, lacking(j.name, replies, j.want))
}
