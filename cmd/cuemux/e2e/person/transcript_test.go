package person

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"cuemux/cmd/dev/rig"
	"cuemux/store"
)

// body returns a screen without its header, its keys and the status line of tmux.
func body(screen string) string {
	lines := strings.Split(strings.TrimRight(screen, "\n"), "\n")
	return strings.Join(lines[1:len(lines)-2], "\n")
}

func TestTheTranscriptMarksFailuresAndQuestionsAndKeepsItsPlace(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	term := openTerminal(t, box, 80, 24, `"$0" attach`)
	term.shows("Nothing has run yet", "t transcript")
	term.press("t")
	term.shows("t list")
	c.Zsh("echo fine", rig.Args{"description": "Greet"})
	c.Zsh(`printf 'broken\e]0;title\a %0100d end\n' 7; exit 4`)
	term.shows(`✓ echo fine  Greet .*\n │ fine\n ✗ printf .* exit 4 .*\n ┃ broken 0+\n ┃ 0+7 end`, "following")

	c.Zsh("seq 100 160")
	term.shows(`✓ seq 100 160 .*\n │ 14\d\n`, "│ 160")
	term.press("e")
	scrolled := body(term.shows(`\n\n ✗ printf`, "f follow"))
	for i := range 30 { // more than one poll can hold
		c.Zsh(fmt.Sprintf("echo n%d.", i))
	}
	asking := c.Zsh(`read -rp 'Go on? [y/N] ' a; echo "got $a"`)
	if now := body(term.shows(`\? confirm +read .* enter answer`)); now != scrolled {
		t.Errorf("the view has moved from\n%s\nto\n%s", scrolled, now)
	}
	term.press("Right", "Right")
	term.shows(`\n\n ✓ echo n0\. .*\n │ n0\.\n ✓ echo n1\.`)
	term.press("f")
	term.shows(`│ n29\.\n \? read .* confirm .*\n ┃ Go on\? \[y/N\]`)
	term.press("Enter")
	term.shows("task " + asking.ID)
	term.press("y", "Enter")
	contains(t, c.Poll(asking.ID).Output, "got y")
}

func TestTheTranscriptCanBeReadUnderAFlood(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	flood := c.Zsh("for ((i = 0; ; i++)); do seq -f \"$i-%g\" 20000; sleep 0.05; [ -e stop ] && break; done; echo over", running)
	term := openTerminal(t, box, 80, 24, `"$0" watch --transcript`)
	term.shows(`● for .*\n │ \d+-\d+`)
	term.press("PPage")
	numbers := regexp.MustCompile(`│ \d+-\d+`)
	held := numbers.FindAllString(term.shows("f follow"), -1)
	box.Write("stop", "")
	c.Poll(flood.ID, rig.Args{"wait_for": "over"})
	if now := numbers.FindAllString(term.shows(`✓ for`), -1); fmt.Sprint(now) != fmt.Sprint(held) {
		t.Errorf("%q has become %q", held, now)
	}
	term.press("f")
	term.shows("│ over")
}

// storeFinished adds copies of a task that ran a minute apart, long ago. Each printed its number.
func storeFinished(t *testing.T, box *rig.Box, model string, from, to int) {
	record, err := os.ReadFile(box.State + "/tasks/" + model + "/task.json")
	var fields map[string]any
	if err != nil || json.Unmarshal(record, &fields) != nil {
		t.Fatal(err)
	}
	for i := from; i < to; i++ {
		id, started := fmt.Sprintf("%08x", i), time.Now().Add(time.Duration(i-20000)*time.Second).Truncate(time.Second)
		fields["id"], fields["command"], fields["started"] = id, fmt.Sprintf("echo old%d.", i), started
		record, _ := json.Marshal(fields)
		result, _ := json.Marshal(map[string]any{"v": fields["v"], "state": store.Completed, "ended": started})
		dir := box.State + "/tasks/" + id
		box.Write(dir+"/task.json", string(record))
		box.Write(dir+"/result.json", string(result))
		box.Write(dir+"/log.0.0", fmt.Sprintf("old%d.\n", i))
	}
}

func TestTheTranscriptReachesEveryOneOfTenThousandCommands(t *testing.T) {
	rig.LinuxOnly(t, "it reads the dashboard's memory in /proc")
	t.Parallel()
	box := rig.New(t)
	box.Setenv("CUEMUX_BACKEND", "pty")
	c := box.Serve()
	model := c.Zsh("echo latest").ID
	c.Close()
	peak := map[int]int{}
	stored := 0
	for _, count := range []int{1000, 10000} {
		storeFinished(t, box, model, stored, count)
		stored = count
		term := openTerminal(t, box, 80, 24, `exec "$0" attach --transcript`)
		term.shows(fmt.Sprintf(`│ old%d\.\n ✓ echo latest`, count-1))
		term.press("g")
		term.shows(`\n\n ✓ echo old0\. .*\n │ old0\.`)
		rig.Eventually(t, func() error { // further than what it holds at once
			term.press("-N", "5", "NPage")
			seen := regexp.MustCompile(`│ old(\d+)\.`).FindAllStringSubmatch(term.shows("│ old"), -1)
			first, _ := strconv.Atoi(seen[0][1])
			for i, line := range seen {
				if line[1] != strconv.Itoa(first+i) {
					t.Fatalf("a command is missing or out of order in %q", seen)
				}
			}
			if first < 400 {
				return fmt.Errorf("it shows %d", first)
			}
			return nil
		})
		term.press("f")
		term.shows("│ latest")
		status, _ := os.ReadFile("/proc/" + strings.TrimSpace(term.tmux("display-message", "-p", "#{pane_pid}")) + "/status")
		peak[count], _ = strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	}
	t.Logf("peak memory in KB: %v", peak)
	if peak[10000] > peak[1000]*5/4 {
		t.Error("memory grows with the commands")
	}
}

func TestTheViewFollowsAgainAfterAQuestion(t *testing.T) {
	t.Parallel()
	box := rig.New(t)
	c := box.Serve()
	for _, command := range []string{`read -rp 'Go on? [y/N] ' a; echo "got $a"; sleep 600`, `read -rn1 -p 'Go on? [y/N] ' a; echo "got $a"`} {
		asking := c.Zsh(command)
		term := openTerminal(t, box, 120, 24, `"$0" attach`)
		term.shows("task "+asking.ID, "not following")
		term.press("y")
		if !strings.Contains(command, "-rn1") {
			term.shows(`N\] y`, "not following")
			term.press("Enter")
		}
		term.shows("got y", `  following`)
		term.shows("task " + c.Zsh("echo next").ID)
		term.press(prefix(box), "d")
		term.shows(`\[exit 0\]`)
	}
}
