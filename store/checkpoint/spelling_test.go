package checkpoint

import "testing"

// On Linux, the shell has to use the names as they are on disk.
func TestATargetInAnotherSpellingIsCoveredAndUndone(t *testing.T) {
	l := newLab(t)
	const decomposed, composed = "cafe\u0301", "caf\u00e9"
	l.sh("echo 1 > README.md; echo 2 > " + decomposed + "; echo Data > .gitignore; mkdir Data; head -c 2000000 /dev/zero > Data/Dev.db")
	recording := l.begin(Request{Targets: []Path{"readme.md", composed, "data/dev.db"}, Bounded: true})
	l.sh("echo lost > README.md; rm " + decomposed + " Data/Dev.db")
	l.must(recording.Update(true))
	l.undo(recording.id)
	l.equal(l.sh("cat README.md "+decomposed+"; echo $(wc -c < Data/Dev.db)"), "1\n2\n2000000\n")
}
