package store

import (
	"bytes"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// writeRandomly fills a log with appends and redraws, and returns the text that
// it should hold, with the part of it that is not settled.
func writeRandomly(w *LogWriter, random *rand.Rand, size int) (whole []byte, unsettled string) {
	for settled := 0; len(whole) < size; {
		changed := len(whole)
		if random.IntN(4) == 0 {
			changed -= random.IntN(len(whole) - settled + 1)
		}
		whole = whole[:changed]
		for range random.IntN(600) {
			whole = append(whole, strings.Repeat("x", random.IntN(90))+"\n"[:min(1, random.IntN(9))]...)
		}
		next := max(settled, len(whole)-5000)
		w.Write(whole[settled:], changed-settled, next-settled)
		settled, unsettled = next, string(whole[next:])
	}
	return whole, unsettled
}

func TestALogReadsAsItsTextLiveAndSealed(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 9))
		task := Home(t.TempDir()).NewTask()
		w := task.NewLogWriter(1 << 20)
		whole, unsettled := writeRandomly(w, random, []int{3000, 400_000, 3 << 20}[seed%3])
		live := task.Log(new(w.Tail(unsettled)))
		w.Seal(unsettled)
		for _, log := range []*Log{live, task.Log(nil)} {
			checkLog(t, log, whole, random)
		}
	}
}

func checkLog(t *testing.T, log *Log, whole []byte, random *rand.Rand) {
	t.Helper()
	size := int64(len(whole))
	lineAt := func(offset int64) int64 { return int64(bytes.Count(whole[:offset], []byte("\n"))) + 1 }
	if log.Size() != size || log.Lines() != lineAt(size-1) {
		t.Fatalf("%d bytes in %d lines, want %d in %d", log.Size(), log.Lines(), size, lineAt(size-1))
	}
	var kept, lost int64
	for chunk := range log.Chunks(0, size) {
		if !bytes.HasPrefix(whole[chunk.Offset:], chunk.Text) || chunk.Lost > 0 && chunk.Line+1 != lineAt(chunk.Offset) {
			t.Fatalf("the chunk at %d is wrong", chunk.Offset)
		}
		kept, lost = kept+int64(len(chunk.Text)), lost+chunk.Lost
	}
	if kept+lost != size || lost != log.Lost(0, size) || kept > 1<<20 || kept < min(size, 1<<19) {
		t.Fatalf("kept %d and lost %d of %d", kept, lost, size)
	}
	for range 50 {
		offset := random.Int64N(size)
		start := int64(bytes.LastIndexByte(whole[:offset], '\n') + 1)
		if log.Lost(max(0, start-1), offset+1) > 0 {
			continue
		}
		if line := log.Line(offset); line != lineAt(offset) || log.Start(line).Offset != start {
			t.Fatalf("offset %d: line %d at %d, want %d at %d", offset, line, log.Start(line).Offset, lineAt(offset), start)
		}
	}
}

func TestAPositionGoesBackToALineThatWasRedrawn(t *testing.T) {
	position := Position{Draft: []byte("keep\n10% of a")}
	for text, want := range map[string]int64{"keep\n10% of all\n": 13, "keep\n10% of a": 13, "keep\n20% of a": 5, "keep\n1": 5, "": 0} {
		if got := position.Next(Task{Home: Home(t.TempDir())}.Log(&Tail{Text: []byte(text)})); got != want {
			t.Errorf("%q: unread from %d, want %d", text, got, want)
		}
	}
}

func FuzzTaskFolder(f *testing.F) {
	f.Add(`{"version":1,"id":"a","state":"completed","offset":2,"draft":"eAo="}`, "5.1")
	f.Add(`{"version":2}`, "-1.99999999999999999999")
	f.Add(`{"offset":-5,"draft":"eAo="`, "0.7")
	f.Fuzz(func(t *testing.T, content, segment string) {
		task := Home(t.TempDir()).NewTask()
		for _, name := range []string{"task.json", "result.json", "position", "log.0.0"} {
			if err := WriteFile(task.path(name), []byte(content)); err != nil {
				t.Fatal(err)
			}
		}
		if !strings.Contains(segment, "/") {
			_ = os.WriteFile(task.path("log."+segment), []byte(content), 0o600)
		}
		_, _ = task.Record()
		if result, _ := task.Result(); result != nil && result.State == "" {
			t.Error("a result without a state")
		}
		log := task.Log(nil)
		next := task.Position().Next(log)
		if start := log.Start(log.Lines()); next < 0 || next > log.Size() || start.Offset > log.Size() {
			t.Errorf("position %d and last line %+v in %d bytes", next, start, log.Size())
		}
	})
}
