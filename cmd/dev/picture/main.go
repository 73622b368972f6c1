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

	"github.com/charmbracelet/x/ansi"

	"cuemux/cmd/internal/sandbox"
	"cuemux/panes/tmux"
)

func main() {
	columns, rows := flag.Int("columns", 104, "the terminal's width"), flag.Int("rows", 22, "its height")
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	picture, err := take(ctx, *columns, *rows)
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
	fmt.Print(picture)
}

func take(ctx context.Context, columns, rows int) (picture string, err error) {
	box, err := sandbox.New()
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, box.Remove()) }()
	s := &scene{Sandbox: box, ctx: ctx}
	s.play()
	dashboard := s.shoot(columns, rows, "Needs you", "Agents", "━━━━", "●checkout-page")
	s.run("tmux", "-S", s.Socket, "send-keys", "-t", session+":dashboard", "t")
	transcript := s.shoot(columns, rows, "exit 1", "┃ Enter passphrase")
	if s.err == nil && strings.Contains(dashboard+transcript, box.Root) {
		return "", fmt.Errorf("the sandbox's path shows:\n%s%s", dashboard, transcript)
	}
	return drawSVG(columns,
		window{"cuemux attach: the transcript", parseScreen(transcript)}, window{"the dashboard", parseScreen(dashboard)}), s.err
}

// shoot attaches to the first window, and returns the screen once it shows all the texts.
func (s *scene) shoot(columns, rows int, texts ...string) (screen string) {
	s.shots++
	camera, target := s.Root+"/camera"+strconv.Itoa(s.shots), session+":dashboard"
	s.run("tmux", "-u", "-S", camera, "new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows),
		"env", "TMUX=", "tmux", "-u", "-S", s.Socket, "select-window", "-t", target, `\;`, "attach", "-t", session, ";", "set", "status", "off")
	s.await(func() error {
		var err error
		screen, err = tmux.Server{Socket: camera}.Run(s.ctx, tmux.Command{"capture-pane", "-peN"})
		for _, text := range texts {
			if !strings.Contains(ansi.Strip(screen), text) {
				err = fmt.Errorf("%q does not show:\n%s", text, screen)
			}
		}
		return err
	})
	s.run("tmux", "-S", camera, "kill-server")
	return screen
}
