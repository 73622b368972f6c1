// Package iterm is the bridge to iTerm2.
//
// Each call is one short-lived osascript process with a deadline, which runs
// the one script in bridge.js. Users' text reaches it as data on standard input.
//
// Sessions are named by id, since focusing a window renumbers them all. No call
// launches iTerm2, and none types into or closes the tab that runs tmux -CC.
// A failure is one of the Err values, whose text names the remedy.
//
// The bridge has not yet run on a Mac. Its tests run this very script under
// cmd/dev/standin-osascript.
package iterm

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// callLimit bounds a call: a permission dialog blocks it until a person answers.
const callLimit = 10 * time.Second

//go:embed bridge.js
var script string

// Bridge talks to iTerm2. The zero value is ready for use.
type Bridge struct {
	// Program is osascript's path; "" looks for it on PATH.
	Program string
}

// request is what the script's actions take; each reads the fields it needs.
type request struct {
	ID         string   `json:"id"`
	IDs        []string `json:"ids,omitempty"`
	History    int      `json:"history"`
	Text       string   `json:"text"`
	Focus      focus    `json:"focus"`
	Command    string   `json:"command"`
	Label      string   `json:"label"`
	Background bool     `json:"background"`

	Addresses map[string]address `json:"addresses"`
}

// Version returns the version of the running iTerm2. macOS may answer that
// itself, so it does not show that Automation is allowed.
func (b Bridge) Version(ctx context.Context) (string, error) {
	var version string
	err := b.call(ctx, "version", request{}, &version)
	return version, err
}

// call runs one action of the script and decodes its result, if one is wanted.
func (b Bridge) call(ctx context.Context, action string, request request, result any) error {
	program, err := exec.LookPath(cmp.Or(b.Program, "osascript"))
	if err != nil {
		return ErrNoOsascript
	}
	request.Addresses = knownAddresses(append([]string{request.ID}, request.IDs...))
	input, err := json.Marshal(request)
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	call := exec.CommandContext(limited, program, "-l", "JavaScript", "-e", script, action)
	var stdout, stderr bytes.Buffer
	call.Stdin, call.Stdout, call.Stderr = bytes.NewReader(input), &stdout, &stderr
	// A signal to our process group must not cut a call in half.
	call.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	call.WaitDelay = time.Second
	switch err := call.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return parseAnswer(stdout.Bytes(), result)
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return ErrNoAnswer
	default:
		return fmt.Errorf("osascript failed (%w): %.300s; %s", err, strings.TrimSpace(stderr.String()), askDoctor)
	}
}

func parseAnswer(output []byte, result any) error {
	answer := struct {
		Result    any                `json:"result"`
		Addresses map[string]address `json:"addresses"`
		Failure   *failure           `json:"failure"`
	}{Result: result}
	if err := json.Unmarshal(output, &answer); err != nil {
		return fmt.Errorf("osascript printed %.100q, which is not the bridge's answer; %s", output, askDoctor)
	}
	if answer.Failure != nil {
		return answer.Failure.err()
	}
	rememberAddresses(answer.Addresses)
	return nil
}
