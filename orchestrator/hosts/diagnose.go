package hosts

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"cuemux/prompts"
	"cuemux/prompts/lazy"
)

// errNeedsSignIn means that ssh may succeed where it can ask the person.
var errNeedsSignIn = errors.New("ssh could not sign in without asking")

var errSilent = errors.New("it did not answer")

var (
	changedKey = lazy.Regexp(`IDENTIFICATION HAS CHANGED|REVOKED HOST KEY`)
	refusal    = lazy.Regexp(`(?m)Permission denied \([a-z@.,-]+\)|^Host key verification failed|Too many authentication failures`)
)

// explain closes a transport that failed, and adds the cause and what it printed to the error.
func (t *transport) explain(err error) error {
	ended := errors.Is(err, io.EOF)
	wasRefused := ended && !t.started // After a start, what ssh said about its sign-in was only a warning.
	neverStarted := isTimeout(err) && !t.started
	if _, scriptFailed := errors.AsType[scriptFailure](err); ended || scriptFailed || neverStarted {
		t.close(time.Second) // its last output may still be on its way
	} else {
		go t.close(0)
	}
	said, printed := t.stderr.String(), t.lines.noise.String()
	switch {
	case wasRefused && changedKey().MatchString(said):
		err = errors.New("its host key has changed or was revoked, which the person must look into")
	case wasRefused && refusal().MatchString(said):
		err = errNeedsSignIn
	case ended && printed != "":
		err = fmt.Errorf("the connection ended (%s); a login file there may be the cause, which printed %s", t.cmd.ProcessState, lastLines(printed))
	case ended:
		err = fmt.Errorf("the connection ended (%s)", t.cmd.ProcessState)
	case isTimeout(err) && printed != "":
		err = fmt.Errorf("%w for %gs; a login file there may be waiting for input, having printed %s", errSilent, t.timeout.Seconds(), lastLines(printed))
	case neverStarted && t.endedByItself():
		err = fmt.Errorf("sh was not started there for %gs, since another program took its input. A start-up file that runs "+
			"another shell does that, as `exec fish` in .bashrc; have it do so only in an interactive shell", t.timeout.Seconds())
	case isTimeout(err):
		err = fmt.Errorf("%w for %gs", errSilent, t.timeout.Seconds())
	case errors.Is(err, errNoisy):
		err = fmt.Errorf("%w, probably from a login file, ending in %s", err, lastLines(printed))
	}
	if strings.TrimSpace(said) == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, lastLines(said))
}

// lastLines quotes the end of a program's output as one inert line.
func lastLines(text string) string {
	const most = 3
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	return `"` + prompts.Printable(strings.Join(lines[max(0, len(lines)-most):], " / "), 500) + `"`
}
