package conductor

import (
	"context"
	"strings"
	"time"

	"cuemux/orchestrator/api"
	"cuemux/orchestrator/guard"
	"cuemux/orchestrator/internal/advice"
	"cuemux/prompts"
	"cuemux/prompts/agents"
)

// Press sends one key to a tab, whatever its state: it is how a dialog is
// answered on purpose. After an error, the result's Reason repeats it.
func (c *Conductor) Press(ctx context.Context, call api.Call, request api.Press) (api.Pressed, error) {
	d := &delivery{Conductor: c, call: call, listing: c.terminals.Listing()}
	err := d.press(ctx, request)
	result := api.Pressed{Sent: err == nil}
	result.Label = c.labelOf(d.tab)
	if w, isLost := lostIn(err); isLost {
		result.Label, result.State = w.Label, api.Lost
	}
	if err != nil {
		result.Reason = advice.Text(ctx, err)
		if result.Question = d.showQuestion(); result.Question != nil {
			result.State = d.now.State
		}
		return result, err
	}
	if request.Wait <= 0 {
		return result, nil
	}
	waited, err := c.await(ctx, call.Caller, api.WaitTabs{Timeout: request.Wait}, d.profiles, d.tab)
	if err != nil {
		result.Reason = "the key was pressed, but the wait failed: " + advice.Text(ctx, err)
		return result, ctx.Err()
	}
	tab := waited.Tabs[0]
	result.State, result.Reply, result.TimedOut, result.Details, result.Earlier = tab.State, &tab.Contents, waited.TimedOut, tab.Details, tab.Earlier
	return result, nil
}

func (d *delivery) press(ctx context.Context, request api.Press) error {
	const interrupt, escape = "\x03", "\x1b"
	name := request.Key
	if name != " " {
		name = strings.TrimSpace(name)
	}
	bytes, err := prompts.Key(name, false)
	if err != nil {
		return advice.Errorf("%.40q is not a key; give return, tab, escape, backspace, space, up, down, left, right, "+
			"one letter or digit, or a control key such as C-c", name).Next("text goes through %s", advice.Dispatch)
	}
	if d.tab, err = d.listing.Find(ctx, request.Address); err != nil {
		return err
	}
	d.profiles, _ = d.Profiles()
	if d.now, err = d.observe(ctx, d.profiles, 0, d.tab); err != nil {
		return err
	}
	if err := d.takeKeyboard(ctx, guard.Typing{Keys: []string{name}}); err != nil {
		return err
	}
	defer d.keyboard.Unlock()
	if d.now, err = d.observe(ctx, d.profiles, 0, d.tab); err != nil {
		return err
	}
	if err := d.refuseSelf(ctx, d.call.Caller, d.listing, d.now); err != nil {
		return err
	}
	// The question is read last, to leave it the least time to change.
	if d.now, err = d.observe(ctx, d.profiles, 0, d.tab); err != nil {
		return err
	}
	if d.now.snapshot.Ended {
		return advice.Errorf("the program in %s has exited", d.tab.Ref()).Next("%s shows what runs", advice.ListTabs)
	}
	if mayAnswer := bytes != interrupt || request.Question != ""; mayAnswer {
		if err := d.refuseOtherQuestion(d.now, request.Question); err != nil {
			return err
		}
	}
	if stopsTurn := d.now.State == agents.Working || d.now.State == agents.Blocked; stopsTurn && (bytes == interrupt || bytes == escape) {
		d.silence(d.tab, true)
	}
	if err := d.keyboard.Press(ctx, name); err != nil {
		return err
	}
	// The caller's next call should not find the dialog that it has just answered.
	before := d.now
	_, _ = d.await(context.WithoutCancel(ctx), time.Second, func() bool { return d.now.picture() != before.picture() })
	d.noteAnswer(before, d.now, bytes)
	return nil
}

// showQuestion returns the tab's question, if any, for a reply.
func (d *delivery) showQuestion() *api.Question {
	q := d.now.question
	if q != nil {
		d.markShown(d.now)
	}
	return questionWithin(q, outputLimit)
}

// Focus brings a tab to the front. The note says what a person must still do to
// see it, if anything.
func (c *Conductor) Focus(ctx context.Context, a api.Address) (note string, err error) {
	t, err := c.find(ctx, a)
	if err != nil {
		return "", err
	}
	return t.Focus(ctx)
}
