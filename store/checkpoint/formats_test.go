package checkpoint

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"cuemux/store"
)

// An index comes back as it was written. After any damage it is that, missing or refused.
func FuzzIndex(f *testing.F) {
	f.Add("a/b\xff//c", int64(-1), uint16(20), []byte{0, 0})
	f.Add("", int64(7), uint16(len(indexMagic)), []byte("2"))
	path := f.TempDir() + "/index"
	f.Fuzz(func(t *testing.T, names string, number int64, at uint16, damage []byte) {
		written := index{root: node{children: []node{}}, forced: map[Path]forcedFiles{Path(names): {stamp{1, number}, names}}}
		for name := range strings.SplitSeq(names, "/") {
			child := node{name: name, stamp: stamp{uint64(number), number}, racy: number%2 == 0, ignored: number < 0, children: []node{}}
			child.State = State{Kind: Kind(len(name) % 4), Mode: uint32(number) & 0o7777, Size: number, Modified: -number, Unlisted: name == ""}
			if copy(child.Hash[:], name); len(name) > 1 {
				child.children, written.root.children = written.root.children, nil
			}
			written.root.children = append(written.root.children, child)
		}
		isSame := func(read *index) bool {
			return reflect.DeepEqual(read.root, written.root) && reflect.DeepEqual(read.forced, written.forced)
		}
		err := written.write(path, 1)
		if read, failed := readIndex(path); err != nil || read == nil || !isSame(read) {
			t.Fatalf("read %+v: %v, %v", read, err, failed)
		}
		data, _ := os.ReadFile(path)
		if copy(data[int(at)%len(data):], damage) == 0 {
			data = data[:int(at)%len(data)]
		}
		_ = os.WriteFile(path, data, 0o600)
		if read, err := readIndex(path); read != nil && !isSame(read) || err != nil && !errors.Is(err, store.ErrNewer) {
			t.Errorf("after the damage, read %+v: %v", read, err)
		}
	})
}

// No journal costs a file that is not the undo's own, and one that is no JSON holds nothing up.
func FuzzJournal(f *testing.F) {
	const whole = `{"version":1,"task":"0000cafe","mark":"M","steps":[{"path":"a","before":{"kind":3},"after":{"kind":1}},{"path":"a/b","before":{"kind":1}}]}`
	for phase, text := range []string{"", whole, whole[:40], whole, strings.Replace(whole, `"a"`, `"../a"`, 1), strings.Replace(whole, `"a/b"`, `""`, 1)} {
		f.Add(text, uint8(phase))
	}
	f.Fuzz(func(t *testing.T, text string, at uint8) {
		l := newLab(t)
		p := l.project(l.root)
		l.must(errors.Join(store.WriteFile(l.root+"/a/b", []byte("mine")), store.WriteFile(l.root+"/../a", []byte("outside"))))
		l.must(store.WriteFile(p.journalFile([]phase{staging, swapping, committed}[at%3]), []byte(text)))
		unlock, err := p.lock(t.Context())
		if err == nil {
			unlock()
		} else if !json.Valid([]byte(text)) {
			t.Errorf("the project cannot be locked: %v", err)
		}
		for _, file := range []string{"a/b", "../a"} {
			_, err := os.Stat(filepath.Join(l.root, file))
			l.must(err)
		}
	})
}

func TestAJournalThatWasCutShortHoldsNoSweepUp(t *testing.T) {
	l := newLab(t)
	l.sh("echo 1 >a")
	id := l.run("rm a")
	journal := l.project(l.root).journalFile(staging)
	l.must(errors.Join(store.WriteFile(journal, []byte(`{"vers`)), store.WriteFile(journal+".DRAFT", []byte("{}")), os.RemoveAll(l.Home.Path("tasks", id))))
	if l.Sweep(t.Context()) == 0 || len(names(filepath.Dir(journal))) > 0 {
		t.Error("the sweep did nothing")
	}
}

func TestFilesOfANewerVersionAreLeftAlone(t *testing.T) {
	const newer = `{"version":2,"id":[]}`
	for name, file := range map[string]func(p *project) (path, text string){
		"index":   func(p *project) (string, string) { return p.path("index"), indexMagic + "2 and more" },
		"journal": func(p *project) (string, string) { return p.journalFile(swapping), newer },
		"running": func(p *project) (string, string) { return p.path("running", "0000cafe"), newer + "\n" },
		"record":  func(p *project) (string, string) { return string(p.recordFile("00000001")), newer },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.sh("echo 1 >a")
			id := l.run("rm a")
			path, text := file(l.project(l.root))
			l.must(store.WriteFile(path, []byte(text)))
			if later := l.run("touch b"); name == "index" {
				l.refused(later, "newer cuemux")
			} else if name != "running" {
				l.refused(id, "newer cuemux")
			}
			if freed := l.Sweep(t.Context()); freed > 0 {
				t.Errorf("a sweep took %d bytes", freed)
			}
			kept, _ := os.ReadFile(path)
			l.equal(string(kept), text)
		})
	}
}
