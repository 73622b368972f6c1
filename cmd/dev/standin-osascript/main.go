// Command standin-osascript stands in for macOS's osascript in tests. It runs a
// JavaScript for Automation script, in goja, against the model of a Mac in
// package desktop:
//
//	osascript -l JavaScript -e SCRIPT ARGUMENT...
//
// It finds its desktop by the path that it was run by. It knows only a part of
// what macOS offers, and a script that reaches beyond that part fails.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/dop251/goja"

	"cuemux/cmd/dev/desktop"
)

func main() {
	result, err := run(os.Args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "execution error: %v (-2700)\n", err)
		os.Exit(1)
	}
	fmt.Println(result)
}

func run(args []string) (goja.Value, error) {
	if len(args) < 5 || !slices.Equal(args[1:4], []string{"-l", "JavaScript", "-e"}) {
		return nil, errors.New("usage: osascript -l JavaScript -e SCRIPT ARGUMENT")
	}
	m := &mac{Runtime: goja.New(), desktop: desktop.Desktop{Osascript: args[0], Seen: map[string]desktop.Shown{}}}
	err := errors.Join(
		m.desktop.Update(func(s *desktop.State) error { s.Calls++; return nil }),
		m.Set("Application", m.application),
		m.Get("Application").ToObject(m.Runtime).Set("currentApplication", m.currentApplication),
		m.Set("delay", func(seconds float64) { time.Sleep(time.Duration(seconds * float64(time.Second))) }),
		m.bridgeObjC(),
	)
	if err != nil {
		return nil, err
	}
	result, err := m.RunString(args[4])
	if handler, ok := goja.AssertFunction(m.Get("run")); ok && err == nil {
		return handler(goja.Undefined(), m.ToValue(args[5:]))
	}
	return result, err
}

// mac is a script's world.
type mac struct {
	*goja.Runtime
	desktop desktop.Desktop
}

// objC is the few Cocoa classes that the bridge uses. As in the real bridge to
// Objective-C, a method without arguments is called by naming it, and a string
// must be unwrapped.
const objC = `(readInput, frontApp) => {
  const wrap = text => ({js: text});
  globalThis.$ = {
    NSUTF8StringEncoding: 4,
    NSFileHandle: {fileHandleWithStandardInput: {get readDataToEndOfFile() { return {bytes: readInput()}; }}},
    NSString: {alloc: {initWithDataEncoding: (data, encoding) => wrap(encoding === 4 ? data.bytes : undefined)}},
  };
  globalThis.ObjC = {
    unwrap: wrapped => wrapped.js,
    import: framework => {
      if (framework === 'Foundation') return;
      if (framework !== 'AppKit') throw new Error('nothing found to import');
      $.NSWorkspace = {sharedWorkspace: {get frontmostApplication() { return {bundleIdentifier: wrap(frontApp())}; }}};
    },
  };
}`

func (m *mac) bridgeObjC() error {
	readInput := func() (string, error) {
		data, err := io.ReadAll(os.Stdin)
		return string(data), err
	}
	frontApp := func() (app string, err error) {
		err = m.desktop.Update(func(s *desktop.State) error { app = s.Front; return nil })
		return app, err
	}
	install, err := m.RunString(objC)
	if call, ok := goja.AssertFunction(install); ok {
		_, err = call(goja.Undefined(), m.ToValue(readInput), m.ToValue(frontApp))
	}
	return err
}
