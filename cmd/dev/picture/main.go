// Command picture prints the README's picture, as SVG.
//
// It plays a short session in a sandbox (scene.go), attaches to it from a second
// tmux that serves as the camera, and draws what that one shows. The commands
// and the screens are real; the two agents are cmd/dev/standin-agent.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"cuemux/cmd/internal/sandbox"
	"cuemux/panes/tmux"
)

func main() {
	columns, rows := flag.Int("columns", 104, "the terminal's width"), flag.Int("rows", 25, "the dashboard's height")
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	picture, err := take(ctx, *columns, *rows)
	if cancel(); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
	fmt.Print(picture)
}

func take(ctx context.Context, columns, rows int) (picture string, err error) {
	const taskRows = 8
	box, err := sandbox.New()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, box.Remove()) }()
	s := &scene{Sandbox: box, ctx: ctx}
	s.play()
	dashboard := s.shoot(columns, rows, ":dashboard", "Needs you", "Agents", "━━━━")
	task := s.shoot(columns, taskRows, s.failedPane, "exit 1")
	if s.err == nil && strings.Contains(dashboard+task, box.Root) {
		return "", fmt.Errorf("the sandbox's path shows:\n%s%s", dashboard, task)
	}
	return drawSVG(columns,
		window{"cuemux attach", parseScreen(dashboard)}, window{"each command has a window of its own", parseScreen(task)}), s.err
}

// shoot attaches to a window, and returns the screen once it shows all the texts.
func (s *scene) shoot(columns, rows int, target string, texts ...string) (screen string) {
	camera := s.Root + "/camera" + strconv.Itoa(rows) + strings.Trim(target, ":%")
	if !strings.HasPrefix(target, "%") {
		target = session + target
	}
	s.run("tmux", "-u", "-S", camera, "new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows),
		"env", "TMUX=", "tmux", "-u", "-S", s.Socket, "select-window", "-t", target, `\;`, "attach", "-t", session, ";", "set", "status", "off")
	s.await(func() error {
		var err error
		screen, err = tmux.Server{Socket: camera}.Run(s.ctx, tmux.Command{"capture-pane", "-peN"})
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				err = fmt.Errorf("%q does not show:\n%s", text, screen)
			}
		}
		return err
	})
	s.run("tmux", "-S", camera, "kill-server")
	return screen
}
