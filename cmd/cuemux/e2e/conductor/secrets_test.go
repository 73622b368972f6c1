package conductor

import (
	"os"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

// madeUpSecret is put together, so that no scanner takes this file for a leak.
const madeUpSecret = "q7Zr" + "4mK9" + "2xV8" + "w3Lp" + "8nB2" + "5cD6"

func TestTheFileOfALongAnswerIsMasked(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Write(".env", "VENDOR="+madeUpSecret+"\n")
	a := s.agent("codex", "--transcript")
	s.dispatch(a.target, "run seq 5000; cat "+s.sh("pwd")+"/.env; seq 5000")
	whole := readFile(t, s.report(a.target, 60).AnswerPath)
	if strings.Contains(whole, madeUpSecret) || !strings.Contains(whole, "\nVENDOR=[masked:") {
		_, rest, _ := strings.Cut(whole, "VENDOR")
		t.Errorf("the file has VENDOR%.40s", rest)
	}
}

func TestAWorkersCommandIsNotStoredWithAKnownSecret(t *testing.T) {
	s := newStage(t, "tmux")
	s.box.Write(".env", "VENDOR="+madeUpSecret+"\n")
	s.spawn(rig.Args{"command": "VENDOR=" + madeUpSecret + " claude", "label": "w"})
	for path, info := range rig.Files(s.box.State) {
		if !info.Mode().IsRegular() {
			continue
		}
		if data, _ := os.ReadFile(path); strings.Contains(string(data), madeUpSecret) {
			t.Errorf("%s has the secret", path)
		}
	}
}
