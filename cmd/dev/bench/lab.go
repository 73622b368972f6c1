package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"cuemux/cmd/internal/mcpclient"
	"cuemux/cmd/internal/sandbox"
)

type args = mcpclient.Args

// lab is a sandbox with the binary under measurement.
type lab struct {
	*sandbox.Sandbox
	binary   string
	cleanups []func() error
}

func build() (binary string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "cuemux-bench")
	if err != nil {
		return "", nil, err
	}
	binary, err = sandbox.Build("cmd/cuemux", dir)
	return binary, func() { _ = os.RemoveAll(dir) }, err
}

func newLab(binary string) (*lab, error) {
	box, err := sandbox.New()
	if err != nil {
		return nil, err
	}
	box.Setenv("CUEMUX_BACKEND", "tmux")
	return &lab{Sandbox: box, binary: binary, cleanups: []func() error{box.Remove}}, nil
}

func inLab(binary string, use func(*lab) error) error {
	l, err := newLab(binary)
	if err != nil {
		return err
	}
	return errors.Join(use(l), l.close())
}

// twin returns a second lab that lasts as long as this one.
func (l *lab) twin() (*lab, error) {
	other, err := newLab(l.binary)
	if err == nil {
		l.cleanups = append(l.cleanups, other.close)
	}
	return other, err
}

func (l *lab) close() (err error) {
	for _, cleanup := range l.cleanups {
		err = errors.Join(err, cleanup())
	}
	return err
}

func (l *lab) serve() (*mcpclient.Client, error) {
	return mcpclient.Start(context.Background(), l.Command(l.binary, "serve"))
}

func timed(do func() error) step {
	return func() (time.Duration, error) {
		began := time.Now()
		err := do()
		return time.Since(began), err
	}
}

// checked adds a check that is not timed.
func checked(do step, check func() error) step {
	return func() (time.Duration, error) {
		took, err := do()
		return took, errors.Join(err, check())
	}
}

func lacking(what, text string, want []string) error {
	for _, part := range want {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%s gave no %q in %.300q", what, part, text)
		}
	}
	return nil
}

// callText calls a tool, whose reply must hold all that is wanted.
func callText(client *mcpclient.Client, tool string, arguments args, want ...string) (string, error) {
	result, err := client.Call(context.Background(), tool, arguments)
	if err != nil {
		return "", err
	}
	return result.Text, lacking(tool, result.Text, want)
}

// calling is the step of one checked tool call.
func calling(client *mcpclient.Client, tool string, arguments args, want ...string) step {
	return timed(func() error {
		_, err := callText(client, tool, arguments, want...)
		return err
	})
}

// running is the step of one checked run of a program, found beforehand.
func (l *lab) running(want string, program string, arguments ...string) step {
	if path, err := exec.LookPath(program); err == nil {
		program = path
	}
	return timed(func() error {
		out, err := l.Command(program, arguments...).Output()
		if err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		return lacking(program, string(out), []string{want})
	})
}
