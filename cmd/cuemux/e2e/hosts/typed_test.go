package hosts

import (
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAHostsEnvrcIsNotRunOutsideTheCallersSandbox(t *testing.T) {
	rig.LinuxOnly(t, "the sandbox has been run only with bubblewrap")
	l := newLaptop(t)
	far := l.prefixHost("build")
	far.Write(".envrc", "echo x > "+far.Home+"/escaped\nexport STAGE=one\n")
	if out, err := far.Command(rig.Need(t, "direnv"), "allow").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	confined := l.Serve("--sandbox", "project")
	confined.Zsh("true", onBuild)
	if read(far, far.Home+"/escaped") != "" {
		t.Error("the .envrc ran outside the sandbox")
	}
	expect(t, l.Serve().Zsh("echo $STAGE", onBuild), "one\n", 0)
}

func TestAHostsIDsAreQualifiedAndOtherWordsAreNot(t *testing.T) {
	l := newLaptop(t)
	l.prefixHost("build")
	c := l.Serve()
	cut := c.Zsh("seq 100000", onBuild)
	id := strings.TrimSuffix(cut.ID, "@build")
	if text := cut.Output + cut.Notes; !strings.Contains(text, cut.ID) || strings.Count(text, id) != strings.Count(text, cut.ID) {
		t.Errorf("the way to the rest does not name %s: %.300s", cut.ID, text[max(0, len(text)-300):])
	}
	expect(t, c.Zsh("echo task "+id+" %1", onBuild), "task "+id+" %1\n", 0)

	// A later note quotes this command, whose %1 is a job and no pane.
	job := c.Zsh("sleep 0 & wait %1; "+gate("go"), onBuild, rig.Args{"yield_after": 0})
	notes := c.Zsh("touch go", onBuild).Notes
	rig.Eventually(t, func() error {
		notes += c.Zsh("true", onBuild).Notes
		return holds(notes, "task "+job.ID+" (sleep 0 & wait %1; ")
	})
	contains(t, c.Fails("zsh_kill", rig.Args{"task_id": cut.ID}), "task "+cut.ID+" is not running")
}

func TestAWrongHostTimeoutIsNamedAndStopsNoCall(t *testing.T) {
	l := newLaptop(t)
	l.prefixHost("build")
	l.Setenv("CUEMUX_HOST_TIMEOUT", "x")
	c := l.Serve()
	expect(t, c.Zsh("echo hi", onBuild), "hi\n", 0)
	contains(t, c.Text("zsh_health", nil), "degraded", "CUEMUX_HOST_TIMEOUT")
}
