package commands

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestRedrawsLeaveTheLastFrame(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		for _, pty := range []bool{false, true} {
			expect(t, c.Zsh(`printf 'step 1\rstep 2\rstep 3\n'`, rig.Args{"pty": pty}), "step 3\n", 0)
			expect(t, c.Zsh(`print 'top\na 0\nb 0'; for i in {1..50}; printf "\e[2A\e[Ka $i\n\e[K\e[32mb $i\e[m\n"`, rig.Args{"pty": pty}), "top\na 50\nb 50\n", 0)
		}
		first := c.Zsh(`printf 'keep\n10%%'; `+gate("go")+`; printf '\r100%%\n'`, rig.Args{"wait_for": "10%"})
		open(box, "go")
		expect(t, c.Poll(first.ID), "100%\n", 0)
	})
}

var omission = regexp.MustCompile(`\[(\d+) bytes omitted .*zsh_read\(task_id="\w+", from_line=(\d+)(?:, offset=(\d+))?\); .cuemux logs \w+. .*\]\n$`)

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func TestManyLinesKeepHeadAndTail(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		r := c.Zsh("seq -f %.0f 1 1000000")
		cut := omission.FindStringSubmatch(r.Output)
		if cut == nil {
			t.Fatalf("nothing omitted from %.200q", r.Output)
		}
		shown := regexp.MustCompile(`(?m)^\d+:|^…\n`).ReplaceAllString(strings.TrimSuffix(r.Output, cut[0]), "")
		contains(t, r.Output, "1:1\n2:2\n", fmt.Sprintf("\n%[1]d:%[1]d\n…\n", number(cut[2])-1), "\n1000000:1000000\n", " repeats")
		if len(r.Output) > 6000 || len(shown)+number(cut[1]) != 6888896 {
			t.Errorf("the count is wrong in %q", r.Output)
		}
		for want, args := range map[string]rig.Args{
			"700000:700000\n700001:700001\n[lines 700000-700001 of 1000000; go on with from_line=700002": {"from_line": 700000, "lines": 2},
			"999999:999999\n1000000:1000000\n[lines 999999-1000000 of 1000000; task completed]":          {"from_line": -2},
			"654320-654320\n654321:654321\n654322-654322\n[1 matching":                                   {"grep": "^654321$", "context": 1},
			"[no lines there; the log has 1000000":                                                       {"from_line": 2000000},
		} {
			args["task_id"] = r.ID
			if got := c.Text("zsh_read", args); !strings.HasPrefix(got, want) {
				t.Errorf("zsh_read %v: got %.200q, want %q", args, got, want)
			}
		}
	})
}

func TestOneHugeLineCanBePagedThrough(t *testing.T) {
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		r := c.Zsh(`print ${(l:200000::q:)}`)
		cut := omission.FindStringSubmatch(r.Output)
		if cut == nil || strings.Count(r.Output, "q")+number(cut[1]) != 200000 {
			t.Fatalf("%d q, and %q", strings.Count(r.Output, "q"), cut)
		}
		seen, next := number(cut[3]), regexp.MustCompile(`offset=(\d+)`)
		for offset := []string{"", cut[3]}; offset != nil; {
			page := c.Text("zsh_read", rig.Args{"task_id": r.ID, "from_line": cut[2], "offset": offset[1]})
			seen, offset = seen+strings.Count(page, "q"), next.FindStringSubmatch(page)
		}
		if seen != 200000 {
			t.Errorf("paging gave %d q", seen)
		}
		wide := c.Zsh(`repeat 50 printf 日本`, rig.Args{"max_output": 100})
		if !regexp.MustCompile(`^1:[日本]+\n…\n1\+\d+:[日本]+\n\[`).MatchString(wide.Output) {
			t.Errorf("got %q", wide.Output)
		}
	})
}

func TestPollingIgnoresHowBytesAreSplit(t *testing.T) {
	pieces := map[string]string{"word ": "word ", "日本": "日本", "🙂": "🙂", "\t": "\t", "\n": "\n", "\r\n": "\n", "\x1b[1;31m": "", "\x1b]0;✳ title\a": ""}
	order := []string{"word ", "日本", "🙂", "\t", "\n", "\r\n", "\x1b[1;31m", "\x1b]0;✳ title\a"}
	rig.OnBothBackends(t, func(t *testing.T, box *rig.Box) {
		c := box.Serve()
		for seed := range uint64(4) {
			random := rand.New(rand.NewPCG(seed, 5))
			var raw, want, got string
			for range 60 {
				piece := order[random.IntN(len(order))]
				raw, want = raw+piece, want+pieces[piece]
			}
			// Each line sent makes the command print the next piece, and wait again. The line is not echoed.
			id := c.Zsh(`stty -echo -icanon; while read -r piece last; do printf $piece; [ -z "$last" ] || break; done`).ID
			for raw != "" {
				n, escaped := min(len(raw), 1+random.IntN(24)), ""
				for _, b := range []byte(raw[:n]) {
					escaped += fmt.Sprintf(`\%03o`, b)
				}
				raw = raw[n:]
				if raw == "" {
					escaped += " last"
				}
				got += rig.Decode[struct{ Output string }](t, c.Text("zsh_send", rig.Args{"task_id": id, "input": escaped, "wait": 60})).Output
			}
			if got != want {
				t.Errorf("seed %d:\n got %q\nwant %q", seed, got, want)
			}
		}
	})
}

func TestALogKeepsItsStartAndEndWithinTheLimit(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_MAX_LOG", "4MB")
	c := box.Serve()
	r := c.Zsh("seq -f %.0f 1 2000000")
	contains(t, r.Output, "1:1\n2:2\n", "CUEMUX_MAX_LOG", "\n2000000:2000000\n")
	if size := number(strings.TrimSpace(c.Zsh("cat $CUEMUX_HOME/tasks/" + r.ID + "/log.* | wc -c").Output)); size > 4<<20 || size < 2<<20 {
		t.Errorf("the log takes %d bytes", size)
	}
	page := c.Text("zsh_read", rig.Args{"task_id": r.ID, "from_line": 1000000, "lines": 3})
	after := regexp.MustCompile(`were not kept.*\n.*\n(\d+):(\d+)\n`).FindStringSubmatch(page)
	if after == nil || after[1] != after[2] {
		t.Errorf("lines after the gap are misnumbered: %q", page)
	}
}
