package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"cuemux/cmd/internal/mcpclient"
	"cuemux/cmd/internal/sandbox"
)

const session = "cuemux-shop"

// project is what the commands work on. Its tests take a few seconds, so that
// they have a usual time to be set against.
var project = map[string]string{
	"Makefile": "build:\n\t@python3 -m compileall -q .\ntest:\n\t@python3 -m unittest -v\n",
	"cart.py":  "def total(prices):\n    return sum(prices)  # TODO: discounts\n",
	"test_cart.py": `import time, unittest, cart
class Cart(unittest.TestCase):
    def setUp(self): time.sleep(4)
    def test_empty(self): self.assertEqual(cart.total([]), 0)
    def test_sum(self): self.assertEqual(cart.total([2, 3]), 5)
`,
	"prices.json": "{\n  \"tea\": 3.5,\n  \"coffee\": 4.0\n  \"cake\": 5.25\n}\n",
}

// scene is a session in the making. After its first failure it does nothing.
type scene struct {
	*sandbox.Sandbox
	ctx    context.Context
	client *mcpclient.Client
	shots  int
	err    error
}

func (s *scene) play() {
	s.setUp()
	s.call("tabs_spawn", mcpclient.Args{"command": "claude", "label": "checkout-page", "prompt": "hold on: build the checkout page"})
	s.call("tabs_spawn", mcpclient.Args{"command": "codex", "label": "reviewer"})
	s.zsh("make test", "Run the tests", nil)
	s.zsh("grep -rn TODO --include='*.py' .", "Find open work", nil)
	s.zsh("python3 -m json.tool prices.json", "Check the price list", nil)
	s.zsh("make build", "Compile", nil)
	s.zsh("python3 -m http.server -b 127.0.0.1 0", "Serve the shop", mcpclient.Args{"background": true, "yield_after": 0.2})
	s.zsh("ssh-keygen -t ed25519 -f deploy_key", "Make a deploy key", mcpclient.Args{"pty": true, "yield_after": 60})
	s.zsh("make test", "Run the tests again", mcpclient.Args{"yield_after": 0.2})
}

func (s *scene) setUp() {
	s.Work = filepath.Join(s.Home, "shop")
	s.try(func() error { return os.Mkdir(s.Work, 0o755) })
	for name, text := range project {
		s.try(func() error { return os.WriteFile(filepath.Join(s.Work, name), []byte(text), 0o644) })
	}
	for _, program := range []string{"cmd/cuemux", "cmd/dev/standin-agent"} {
		s.try(func() error { _, err := sandbox.Build(program, s.Bin); return err })
	}
	// A version manager's python3 needs the real HOME.
	for name, target := range map[string]string{"claude": "standin-agent", "codex": "standin-agent", "python3": "/usr/bin/python3"} {
		s.try(func() error { return os.Symlink(target, filepath.Join(s.Bin, name)) })
	}
	s.try(func() (err error) {
		s.client, err = mcpclient.Start(s.ctx, s.Command(s.Bin+"/cuemux", "serve"))
		return err
	})
}

func (s *scene) try(step func() error) {
	if s.err == nil {
		s.err = step()
	}
}

func (s *scene) await(check func() error) {
	s.try(func() error {
		for ; ; time.Sleep(50 * time.Millisecond) {
			if err := check(); err == nil || s.ctx.Err() != nil {
				return err
			}
		}
	})
}

func (s *scene) run(program string, args ...string) {
	s.try(func() error {
		if out, err := s.Command(program, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("%s %q: %w: %s", program, args, err, out)
		}
		return nil
	})
}

func (s *scene) call(tool string, args mcpclient.Args) {
	s.try(func() error {
		result, err := s.client.Call(s.ctx, tool, args)
		if result.IsError {
			return fmt.Errorf("%s: %s", tool, result.Text)
		}
		return err
	})
}

func (s *scene) zsh(command, description string, args mcpclient.Args) {
	if args == nil {
		args = mcpclient.Args{"yield_after": 60}
	}
	args["command"], args["description"] = command, description
	s.call("zsh", args)
}
