package hosts

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"cuemux/prompts"
)

//go:embed bootstrap.sh
var bootstrapScript string

// scriptFailure is a step of bootstrap.sh that failed.
type scriptFailure string

func (f scriptFailure) Error() string {
	switch f {
	case "home":
		return "HOME is not set there, so cuemux has nowhere to put itself"
	case "checksum":
		return "it has none of sha256sum, shasum and openssl, so a copy of cuemux could not be verified; install one"
	case "write":
		return "cuemux cannot be copied into ~/.local/share/cuemux there; make room or make it writable, or set XDG_DATA_HOME there"
	case "verify":
		return "the copy of cuemux arrived damaged, and was removed; the connection must pass bytes unchanged, so ask for no terminal (-t)"
	}
	return "it answered " + prompts.Printable(string(f), 100)
}

var errNotRunnable = errors.New("the copy of cuemux does not run there; if the home folder is mounted noexec, set XDG_DATA_HOME there")

// bootstrap starts the far side and greets it.
func (t *transport) bootstrap(greeting hello) (welcome, error) {
	uname, err := t.exchange(strings.NewReader(bootstrapScript), "platform")
	if err != nil {
		return welcome{}, err
	}
	t.started = true
	platform, err := platformOf(uname)
	if err != nil {
		return welcome{}, err
	}
	if err := t.install(platform); err != nil {
		return welcome{}, err
	}
	answer, err := t.greet(greeting)
	if err != nil {
		binaries.Delete(platform) // the person may replace a build that is wrong
	}
	return answer, err
}

func (t *transport) greet(greeting hello) (welcome, error) {
	_, _ = t.Write(encode(greeting)) // if the far side has ended, reading tells why
	for {
		var answer response
		switch err := t.lines.decode(&answer); {
		case errors.Is(err, io.EOF) && t.cannotExecute():
			return welcome{}, errNotRunnable
		case err != nil:
			return welcome{}, err
		case answer.Error != "":
			return welcome{}, errors.New(prompts.Printable(answer.Error, 600))
		case answer.Welcome != nil:
			return *answer.Welcome, nil
		}
	}
}

// install names the binary for the platform, and sends it if the host asks.
func (t *transport) install(platform string) error {
	b, err := binaryFor(platform)
	if err != nil {
		return err
	}
	defer func(usual time.Duration) { t.timeout = usual }(t.timeout)
	step, err := t.exchange(strings.NewReader(fmt.Sprintf("%.16s %[1]s %d\n", b.sum, b.size)), "")
	if err == nil && step == "send" {
		t.timeout *= 4 // on a slow line, the megabytes in ssh's buffers take a while to arrive
		step, err = t.exchange(b.reader(), "")
	}
	if err == nil && step != "starting" {
		err = scriptFailure(step)
	}
	return err
}

// exchange writes to the script and returns its next line, less the expected word.
func (t *transport) exchange(data io.Reader, expected string) (string, error) {
	_, writeErr := io.Copy(t, data)
	if isTimeout(writeErr) {
		return "", writeErr
	}
	line, err := t.lines.next() // after a failed write, this has the cause
	if err != nil {
		return "", err
	}
	if step, failed := strings.CutPrefix(string(line), "failed "); failed {
		return "", scriptFailure(step)
	}
	rest, found := strings.CutPrefix(string(line), expected)
	if !found {
		return "", scriptFailure(line)
	}
	return rest, nil
}
