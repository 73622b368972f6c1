package tmux

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// errStageFailed means that the client exited before it finished a stage.
var errStageFailed = errors.New("tmux: the command failed")

// stage is a list of commands that starts once it is given the text of a paste buffer.
type stage struct {
	buffer   string
	commands []Command
}

// stagedClient is one tmux client that runs its stages one at a time, each on
// request. Starting a client costs ten times as much as most commands do.
//
// Each stage begins with a load-buffer from a pipe of its own, at which the client
// waits. A pipe that closes empty, as when this process dies, ends the client.
type stagedClient struct {
	server Server
	pid    int
	inputs []*os.File
	output *os.File
	reader *bufio.Reader
}

var stageEnd = separator + "end\n"

func (s Server) startStaged(stages ...stage) (stagedClient, error) {
	program, err := Program()
	if err != nil {
		return stagedClient{}, err
	}
	output, printer, err := os.Pipe()
	if err != nil {
		return stagedClient{}, err
	}
	defer printer.Close()
	c := stagedClient{server: s, output: output, reader: bufio.NewReader(output)}
	var commands []Command
	var sources []*os.File
	for i, stage := range stages {
		source, input, err := os.Pipe()
		if err != nil {
			c.close()
			return stagedClient{}, err
		}
		defer source.Close()
		sources, c.inputs = append(sources, source), append(c.inputs, input)
		// tmux goes on after a load-buffer that gave nothing, but not after this save-buffer.
		commands = append(commands, Command{"load-buffer", "-b", stage.buffer, fmt.Sprint("/dev/fd/", 3+i)}, Command{"save-buffer", "-b", stage.buffer, os.DevNull})
		commands = append(append(commands, stage.commands...), Command{"display-message", "-p", strings.TrimSuffix(stageEnd, "\n")})
	}
	call := exec.Command(program, s.Args(commands...)...) //nolint:noctx // it ends when its pipes close
	call.Stdout, call.ExtraFiles, call.Dir, call.Env = printer, sources, "/", environFor(program)
	call.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := call.Start(); err != nil {
		c.close()
		return stagedClient{}, err
	}
	c.pid = call.Process.Pid
	go call.Wait() //nolint:errcheck // a failure shows in its output
	return c, nil
}

// pending counts the stages that have not run.
func (c *stagedClient) pending() int { return len(c.inputs) }

// next runs the next stage and returns what it printed. text must not be empty.
func (c *stagedClient) next(text string) (string, error) {
	input, output := c.inputs[0], c.output
	c.inputs = c.inputs[1:]
	limited, giveUp := context.WithCancelCause(context.Background())
	defer giveUp(nil)
	go c.server.limitCall(limited, c.pid, giveUp)
	keepOpen := context.AfterFunc(limited, func() { _, _ = input.Close(), output.Close() })
	defer func() {
		if !keepOpen() { // no later stage may run unseen
			c.close()
		}
	}()
	_, err := io.WriteString(input, text)
	input.Close()
	var printed strings.Builder
	for line := ""; err == nil; printed.WriteString(line) {
		if line, err = c.reader.ReadString('\n'); line == stageEnd {
			return printed.String(), nil
		}
	}
	c.close()
	if limited.Err() != nil {
		return "", context.Cause(limited)
	}
	return "", errStageFailed
}

// close ends the client without running the stages that are left.
func (c *stagedClient) close() {
	for _, input := range c.inputs {
		input.Close()
	}
	c.inputs = nil
	c.output.Close()
}
