package shellcmd

import (
	"slices"
	"strings"
	"testing"
)

func TestCommandsThatCannotWrite(t *testing.T) {
	for command := range strings.Lines(`echo hi
ls -la src | head -5
git status --short && git --no-pager diff --stat HEAD~1
git -C sub log --oneline -5 2>/dev/null
git branch -a; git stash list
cd src && cat "$f" 2>&1 >/dev/null
grep -rn 'a > b' . | sort -u | uniq -c | wc -l
sed -n '10,20p;30p' a.go
sed -E 's/[a-z]+/x/g' a.go
find . -name '*.go' | xargs grep -l main
for f in *.go; do wc -l "$f"; done
LC_ALL=C rg --pretty foo
awk -F: '{print $1}' list
echo "$(date) $(git rev-parse HEAD)" >&2
timeout 5 /bin/cat <in
command -v node; node --version`) {
		if got := Writes(command); !got.Nothing() {
			t.Errorf("%q may write: %+v", command, got)
		}
	}
}

func TestCommandsThatMayWrite(t *testing.T) {
	for command := range strings.Lines(`echo hi > f
echo hi >& f
echo hi &>> $log
cat <> f
{ ls; } >| f
echo $(rm f)
cat <(make)
echo "${x:-$(rm f)}"
ls; ./ls
./tool --version
$cmd
PATH=. ls
export GIT_EXTERNAL_DIFF=x; git diff
for PATH in .; do ls; done
ls() { rm f; }; ls
ls *(e:'rm f':)
git checkout .
git -c core.pager=x log
git diff --output=f
git diff --outp f
git branch -D main
git stash
git $sub
sed -i s/a/b/ f
sed -ni p f
sed -n 'w out' f
sed 's/a/b/w out' f
sed 's/a/rm f/e' f
sed -n p f --in-place
sed -n p $flags f
sort -uo f f
sort {-o,f} f
uniq a b
find . -delete
find . -exec rm {} +
ls | xargs rm
ls | xargs sed -n p
awk '{print > "f"}' a
awk -i inplace 1 f
rg --pre ./x a
tee f
env rm f
timeout 5 rm f
eval ls
echo 'unclosed`) {
		if Writes(command).Nothing() {
			t.Errorf("%q was taken to write nothing", command)
		}
	}
}

func TestWriteTargets(t *testing.T) {
	for _, c := range []struct {
		command, targets, folder string
		bounded                  bool
	}{
		{`while :; do date >> server.log; sleep 1; done`, "server.log", "", true},
		{`rm -rf build/ '*.o' /tmp/x`, "build *.o /tmp/x", "", true},
		{`cp a b; mv c d`, "b c d", "", true},
		{`cd sub && touch a`, "a sub/a", "sub", true},
		{`cd "$d" && touch a`, "", "", false},
		{`rm a $b`, "a", "", false},
		{`git -C sub restore a; touch b`, "a sub/a b", "sub", false},
		{`sed -i s/a/b/ f`, "f", "", false},
		{`prettier --watch src`, "", "", false},
	} {
		got := Writes(c.command)
		if !slices.Equal(got.Targets, strings.Fields(c.targets)) || got.Bounded != c.bounded || got.Folder != c.folder {
			t.Errorf("%s: got %+v", c.command, got)
		}
	}
}
