package conductor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/internal/advice"
	"cuemux/orchestrator/internal/terminal"
	"cuemux/orchestrator/internal/transcript"
	"cuemux/orchestrator/repl"
	"cuemux/panes/probe"
	"cuemux/prompts/agents"
)

// observation is a tab's snapshot, with the program and the state that it shows.
type observation struct {
	terminal.Terminal
	program
	agents.View
	snapshot terminal.Snapshot
	// visible is the snapshot's rows, and whole has the scrollback that was read too.
	visible, whole agents.Screen
	// modes is the state of the terminal device, if modesKnown.
	modes      probe.Line
	modesKnown bool
	// line is what shows of a shell's or a REPL's prompt.
	line repl.Glance
	// question is nil unless the tab is blocked.
	question *api.Question
	// departed is the agent that ran here before the shell came back.
	departed string
	// lastConversation is the one that a turn of this agent last went to.
	lastConversation string
}

// observe reads a tab now. With history, the observation's Transcript reaches
// that many lines above the screen.
func (c *Conductor) observe(ctx context.Context, profiles agents.Profiles, history int, t terminal.Terminal) (observation, error) {
	snapshot, err := t.Snapshot(ctx, history)
	if err != nil {
		return observation{}, err
	}
	return c.interpret(profiles, t, snapshot), nil
}

func (c *Conductor) interpret(profiles agents.Profiles, t terminal.Terminal, snapshot terminal.Snapshot) observation {
	o := observation{Terminal: t, snapshot: snapshot, program: identify(snapshot, profiles)}
	o.modes, o.modesKnown = snapshot.Modes()
	o.judge(profiles, c.repls)
	c.trackAgent(&o, profiles)
	c.identifyQuestion(&o)
	return o
}

// judge finds the state. It reads nothing but the observation.
func (o *observation) judge(profiles agents.Profiles, repls *repl.Driver) {
	o.visible = agents.NewScreen(cmp.Or(o.snapshot.Rows, o.snapshot.Text), o.snapshot.Title)
	if o.whole = o.visible; o.hasScrollback() {
		o.whole = agents.NewScreen(o.snapshot.Text, o.snapshot.Title)
	}
	o.View = agents.View{State: agents.Unknown, Transcript: o.whole.Lines}
	if o.snapshot.Ended {
		o.State = agents.Exited
		return
	}
	if o.profile == nil && o.runtime != api.RuntimeShell && !o.cooked() {
		o.profile = o.recognise(profiles)
	}
	if modes := &o.modes; !o.profile.HasBox() {
		if !o.modesKnown {
			modes = nil
		}
		o.line = repls.Glance(o.snapshot, o.foreground, modes)
	}
	o.kind().judge(o, profiles)
}

func (o observation) hasScrollback() bool {
	return o.snapshot.Rows != "" && o.snapshot.Text != o.snapshot.Rows
}

// recognise finds an agent by its screen alone, as behind ssh.
func (o observation) recognise(profiles agents.Profiles) *agents.Profile {
	switch {
	case o.snapshot.Cursor != nil:
		return profiles.Recognise(o.visible, o.snapshot.Cursor.Row)
	case o.runtime == api.RuntimeSSH:
		return profiles.Recognise(o.visible, agents.AnyRow)
	}
	return nil
}

func (o observation) errIfClosed() error {
	if o.snapshot.Closed {
		return advice.Errorf("%s: %w", o.Ref(), terminal.ErrClosed).Next("%s shows what is there", advice.ListTabs)
	}
	return nil
}

// cooked reports whether the terminal is in canonical mode, in which the kernel
// edits lines. No program can then swallow a Return.
func (o observation) cooked() bool { return o.modesKnown && !o.modes.Raw }

// cursorLine returns the cursor's line up to the cursor, else the last line.
func (o observation) cursorLine() string { return strings.ReplaceAll(o.snapshot.Line, "\u00a0", " ") }

// lastLines returns the end of the tab's text, without runs of blank lines.
func (o observation) lastLines() string {
	lines := slices.CompactFunc(slices.Clone(o.whole.Lines), func(a, b string) bool { return a+b == "" })
	return strings.TrimLeft(strings.Join(tail(lines, 40), "\n"), "\n")
}

// picture is equal for two observations only if nothing on the screen has changed.
func (o observation) picture() string { return fmt.Sprint(o.snapshot.Cursor, o.visible.Lines) }

// agent says how to find the agent's own record of its conversation.
func (o observation) agent() transcript.Agent {
	agent := transcript.Agent{PID: o.process.PID, Cwd: o.Cwd, Known: cmp.Or(o.lastConversation, o.resumeID), Screen: o.textAtRest()}
	if o.profile != nil && o.runtime == o.profile.Name { // else its files are out of reach
		agent.Format = o.profile.Transcript()
	}
	return agent
}

// textAtRest returns the lines above an agent's input box, unless it works or asks.
func (o observation) textAtRest() []string {
	if o.State == agents.Idle || o.State == agents.Draft {
		return o.Transcript
	}
	return nil
}

// conversation returns the id of the agent's present conversation, or "".
func (o observation) conversation() string { return o.agent().Conversation() }

// trackAgent records that an agent runs in the tab, and calls the tab exited once
// a shell has taken its place, since that shell would run a prompt as a command.
func (c *Conductor) trackAgent(o *observation, profiles agents.Profiles) {
	runsOtherProgram := o.profile == nil && o.runtime == api.RuntimeUnknown && o.process.PID != 0
	if o.State == agents.Exited || runsOtherProgram {
		return
	}
	var last agentRecord
	c.load(o.Terminal, &last)
	if o.profile != nil {
		now := agentRecord{Agent: o.profile.Name, Remote: o.runtime == api.RuntimeSSH}
		o.lastConversation = c.knownConversation(*o)
		if now != last {
			_ = c.save(o.Terminal, &now) // reading a tab must work on a full disk too
		}
		return
	}
	if o.runtime == api.RuntimeSSH && (!last.Remote || o.State == agents.Blocked) {
		return
	}
	if o.departed = last.Agent; o.departed == "" && !last.Released {
		if exited := profiles.Departed(o.visible); exited != nil {
			o.departed = exited.Name
		}
	}
	if o.departed != "" {
		o.State = agents.Exited
	}
}
