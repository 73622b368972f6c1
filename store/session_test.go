package store

import (
	"syscall"
	"testing"
)

func TestASessionThatCannotBeOpenedJustNowIsNotTakenForANewOne(t *testing.T) {
	home := Home(t.TempDir())
	if err := home.UpdateSession("p", "s", Session{Dir: "/somewhere"}); err != nil {
		t.Fatal(err)
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	session, err := home.Session("p", "s")
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if !Exhausted(err) {
		t.Errorf("with no descriptor left: got %+v, %v", session, err)
	}
}
