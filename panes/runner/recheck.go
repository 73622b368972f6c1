package runner

import (
	"bytes"
	"cmp"
	"context"
	"os/exec"
	"strings"
	"time"
)

// Recheck is a program that applies the rules again once a person has approved a
// command. Unless it succeeds, the command does not start, and its output says why.
type Recheck struct {
	// Command starts with an absolute path. It reads Input.
	Command []string `json:"command"`
	Env     []string `json:"env"`
	Input   []byte   `json:"input"`
}

// objection returns why the approved command must not start, or "".
func (r *Recheck) objection() string {
	const patience = 30 * time.Second
	if r == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	check := exec.CommandContext(ctx, r.Command[0], r.Command[1:]...)
	check.Dir, check.Env, check.Stdin = "/", r.Env, bytes.NewReader(r.Input)
	said, err := check.Output()
	if err == nil {
		return ""
	}
	return cmp.Or(strings.TrimSpace(string(said)), "the rules could not be checked again: "+err.Error())
}
