package tmux

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Activity is just enough to tell whether a pane must be captured again.
type Activity struct {
	PID  int
	Dead bool
	// Output is the second in which the pane's window last had output.
	Output time.Time
}

// Sample is the activity of every pane, by id.
type Sample struct {
	// Taken is the earliest time at which tmux can have taken the sample.
	Taken time.Time
	Panes map[string]Activity
}

// SampleActivity reports so many samples, one each interval, from a single tmux
// process: the server itself does the pausing. It takes no context, because a
// client that is killed during a pause leaves its queue in the server's memory.
func (s Server) SampleActivity(count int, interval time.Duration, report func(Sample)) error {
	program, err := Program()
	if err != nil {
		return err
	}
	const endOfSample = "."
	// The 0 keeps an unknown pid from being an empty field.
	format := "#{pane_id} 0#{" + pidVariable + "} #{pane_dead} #{" + timeOf("window") + "}"
	var commands []Command
	for range count {
		commands = append(commands, Command{"run-shell", "-d", strconv.FormatFloat(interval.Seconds(), 'f', 3, 64)},
			Command{"list-panes", "-a", "-F", format}, Command{"display-message", "-p", endOfSample})
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(count)*interval+callLimit)
	defer cancel()
	call := exec.CommandContext(ctx, program, s.Args(commands[1:]...)...) // the first sample needs no pause
	call.Dir, call.Env, call.SysProcAttr = "/", environFor(program), &syscall.SysProcAttr{Setpgid: true}
	output, err := call.StdoutPipe()
	sample := Sample{time.Now(), map[string]Activity{}}
	if err == nil {
		err = call.Start()
	}
	if err != nil {
		return err
	}
	// A stopped server holds the pipe open after the client is killed.
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if fields := strings.Fields(lines.Text()); len(fields) == 4 {
			pid, _ := strconv.Atoi(fields[1])
			second, _ := strconv.ParseInt(fields[3], 10, 64)
			sample.Panes[fields[0]] = Activity{PID: pid, Dead: fields[2] == "1", Output: time.Unix(second, 0)}
		} else if lines.Text() == endOfSample {
			report(sample)
			sample = Sample{sample.Taken.Add(interval), make(map[string]Activity, len(sample.Panes))}
		}
	}
	if err := call.Wait(); err != nil {
		return fmt.Errorf("tmux: %w", err)
	}
	return nil
}
