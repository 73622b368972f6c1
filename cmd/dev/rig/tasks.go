package rig

import (
	"fmt"
	"maps"

	"cuemux/cmd/internal/mcpclient"
)

// Reply is what zsh or zsh_poll returned.
type Reply = mcpclient.Reply

// Zsh runs a command. Unless the arguments say otherwise, the reply comes only
// when the command ends or asks for input.
func (c *Client) Zsh(command string, more ...Args) Reply {
	c.t.Helper()
	return c.reply("zsh", Args{"command": command, "yield_after": patience.Seconds()}, more)
}

// Poll waits as Zsh does.
func (c *Client) Poll(id string, more ...Args) Reply {
	c.t.Helper()
	return c.reply("zsh_poll", Args{"task_id": id, "wait": patience.Seconds()}, more)
}

func (c *Client) reply(tool string, args Args, more []Args) Reply {
	c.t.Helper()
	for _, m := range more {
		maps.Copy(args, m)
	}
	text := c.Try(tool, args).Text
	reply := mcpclient.ParseReply(text)
	if reply.State == "" || reply.ID == "none" {
		c.t.Fatalf("%s %.200s: %.500s", tool, fmt.Sprint(args), text)
	}
	return reply
}

// Task is an entry of zsh_tasks.
type Task struct {
	ID                             string `json:"task_id"`
	Command, Status, Waiting, Pane string
	Description                    string
	ExitCode                       *int `json:"exit_code"`
	OutputBytes                    int  `json:"output_bytes"`
	Children                       []string
}

// Tasks returns zsh_tasks by id.
func (c *Client) Tasks(args Args) map[string]Task {
	c.t.Helper()
	tasks := map[string]Task{}
	for _, task := range Decode[struct{ Tasks []Task }](c.t, c.Text("zsh_tasks", args)).Tasks {
		tasks[task.ID] = task
	}
	return tasks
}
