package transcript

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain also plays an agent's process, which only has to have an environment.
func TestMain(m *testing.M) {
	if os.Getenv("PLAY_AGENT") != "" {
		fmt.Println()
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	os.Exit(m.Run())
}

// startAgent returns an agent with a HOME of its own, which is also its folder.
func startAgent(t *testing.T, format string) Agent {
	t.Parallel()
	home := realPath(t.TempDir())
	process := exec.Command(os.Args[0])
	process.Env = []string{"PLAY_AGENT=1", "HOME=" + home}
	input, _ := process.StdinPipe()
	output, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = input.Close()
		_ = process.Wait()
	})
	_, _ = output.Read(make([]byte, 1))
	return Agent{Format: format, PID: process.Process.Pid, Cwd: home}
}

func add(t *testing.T, path, text string) {
	t.Helper()
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if _, err := f.WriteString(text); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, turn Turn, want string) {
	t.Helper()
	if got := strings.TrimSuffix(turn.summary()+" in "+turn.Conversation, " in "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func now() string { return time.Now().Format(time.RFC3339Nano) }

func claudeTurn(prompt, answer string) string {
	return fmt.Sprintf(`{"type":"user","timestamp":%q,"message":{"content":%q}}
{"type":"assistant","message":{"content":%q}}
{"type":"system","subtype":"turn_duration"}
`, now(), prompt, answer)
}

// enter makes id Claude's current conversation, and returns its path.
func enter(t *testing.T, a Agent, id string) string {
	session := fmt.Sprintf("%s/.claude/sessions/%d.json", a.Cwd, a.PID)
	_ = os.Remove(session)
	add(t, session, fmt.Sprintf(`{"sessionId":%q,"cwd":%q}`, id, a.Cwd))
	return filepath.Join(a.Cwd, ".claude/projects", claudeFolder(a.Cwd), id+".jsonl")
}

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	a := startAgent(t, "claude")
	path := enter(t, a, "one")
	add(t, path, claudeTurn("go", "old"))
	const terabyte = 1 << 40 // a hole, which would take minutes to read
	if err := os.Truncate(path, terabyte); err != nil {
		t.Fatal(err)
	}
	add(t, path, "\n")
	var m Mark
	if stored, _ := json.Marshal(a.Mark("go")); json.Unmarshal(stored, &m) != nil {
		t.Fatalf("%s", stored)
	}
	expect(t, m.Turn(nil), "not found")
	turn := claudeTurn("go", "new")
	cut := strings.Index(turn, "new")
	add(t, path, turn[:cut])
	expect(t, m.Turn(nil), ":  in one")
	add(t, path, turn[cut:])
	expect(t, m.Turn(nil), "answered: new in one")
	expect(t, a.Latest(), "answered: new in one")
}

func TestTheSameTextTwiceGetsTwoAnswers(t *testing.T) {
	a := startAgent(t, "claude")
	path := enter(t, a, "one")
	first := a.Mark("go on")
	second := a.Mark("go on", first)
	add(t, path, claudeTurn("go on", "1"))
	expect(t, second.Turn(nil), "not found")
	add(t, path, claudeTurn("go on", "2"))
	expect(t, first.Turn(nil), "answered: 1 in one")
	expect(t, second.Turn(nil), "answered: 2 in one")
}

func TestANewConversationAndAStrangersFile(t *testing.T) {
	a := startAgent(t, "claude")
	stranger := enter(t, a, "a-b-c")
	enter(t, a, "before")
	m := a.Mark("go")
	add(t, stranger, claudeTurn("go", "theirs"))
	expect(t, m.Turn([]string{"theirs"}), "not found")
	add(t, enter(t, a, "after"), claudeTurn("go", "ours"))
	expect(t, m.Turn(nil), "answered: ours in after")
	if got := a.Conversation(); got != "after" {
		t.Errorf("the conversation is %q", got)
	}
}

func TestStrangeFilesGiveNothing(t *testing.T) {
	a := startAgent(t, "claude")
	path := enter(t, a, "one")
	add(t, path, claudeTurn("go", "old"))
	time.Sleep(2 * clockSlack)
	m, old := a.Mark("go"), path+".old"
	for _, replace := range []func() error{
		func() error { return nil },
		func() error { return syscall.Mkfifo(path, 0o600) },
		func() error { return os.Mkdir(path, 0o700) },
		func() error { return os.WriteFile(path, []byte("\x00\xff[\n{}\n7\n"), 0o600) },
		func() error { return os.Rename(old, path) }, // rewritten, with the earlier turn only
	} {
		if _, err := os.Stat(old); err != nil {
			_ = os.Rename(path, old)
		}
		_ = os.Remove(path)
		if err := replace(); err != nil {
			t.Fatal(err)
		}
		expect(t, m.Turn([]string{"old"}), "not found")
	}
}

// piTurn adds a turn to a conversation in the agent's folder. With no answer, the turn still runs.
func piTurn(t *testing.T, a Agent, id, prompt, answer string) {
	path := filepath.Join(a.Cwd, ".pi/agent/sessions", "-"+strings.ReplaceAll(a.Cwd, "/", "-")+"--", id+".jsonl")
	if _, err := os.Stat(path); err != nil {
		add(t, path, fmt.Sprintf(`{"id":%q,"cwd":%q}`+"\n", id, a.Cwd))
	}
	add(t, path, fmt.Sprintf(`{"timestamp":%q,"message":{"role":"user","content":%q}}`+"\n", now(), prompt))
	if answer != "" {
		add(t, path, fmt.Sprintf(`{"message":{"role":"assistant","stopReason":"stop","content":%q}}`+"\n", answer))
	}
}

func TestAgentsInOneFolderAreToldApartByTheScreen(t *testing.T) {
	a := startAgent(t, "pi")
	marked := a.Mark("review it")
	turnAt := func(screen ...string) Turn {
		m := marked
		return m.Turn(screen)
	}
	piTurn(t, a, "left", "review it", "It is **fine** as [it stands](http://example.test).")
	expect(t, turnAt(), ": ")
	expect(t, turnAt("review it", "Two bugs were found."), ": ")
	expect(t, turnAt("review it", "It is fine as it stands."), "answered: It is **fine** as [it stands](http://example.test). in left")
	piTurn(t, a, "right", "review it", "Two bugs were found.")
	piTurn(t, a, "slow", "review it", "")
	expect(t, turnAt("review it", "Two bugs", "were found."), "answered: Two bugs were found. in right")
	piTurn(t, a, "twin", "review it", "Two bugs were found.")
	expect(t, turnAt("review it", "Two bugs were found."), "answered: Two bugs were found.")
	if got := marked.Conversation(); got != "" {
		t.Errorf("without a screen, the conversation is %q", got)
	}

	a.Known = "slow"
	next := a.Mark("again")
	piTurn(t, a, "right", "again", "theirs")
	piTurn(t, a, "slow", "again", "OK")
	expect(t, next.Turn(nil), "answered: OK in slow")
	for screen, want := range map[string]string{"> again\nOK": "slow", "Welcome. Press OK": "", "> again\ntheirs": "right"} {
		if got := (Agent{Format: "pi", PID: a.PID, Cwd: a.Cwd, Screen: strings.Split(screen, "\n")}).Conversation(); got != want {
			t.Errorf("%q shows the conversation %q, want %q", screen, got, want)
		}
	}
}
