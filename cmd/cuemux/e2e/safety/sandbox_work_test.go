package safety_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cuemux/cmd/dev/rig"
)

func TestAnotherCommandsServerIsFoundAndStopped(t *testing.T) {
	rig.LinuxOnly(t, "on macOS a command can signal only what it has started")
	rig.Need(t, "lsof")
	t.Parallel()
	for _, network := range []string{"true", "false"} {
		t.Run("network="+network, func(t *testing.T) {
			t.Parallel()
			box := newBox(t, inProject+"network = "+network+"\n")
			client, other := box.Serve(), box.Serve()
			server := client.Zsh("echo $$ > pid; exec "+rig.Python(t)+" -um http.server -b 127.0.0.1 0", rig.Args{"wait_for": `port \d+ `})
			port := regexp.MustCompile(`port (\d+)`).FindStringSubmatch(server.Output)[1]
			pid := outside(t, box, "cat pid")
			for _, find := range []string{"pgrep -f 'http[.]server'", "lsof -ti :" + port} {
				if found := succeeds(t, other, find).Output; found != pid {
					t.Errorf("%s found %q, and the server is %q", find, found, pid)
				}
			}
			succeeds(t, other, "kill -0 $(cat pid) && bash -c ': > /dev/tcp/127.0.0.1/"+port+"'")
			fails(t, box.Serve("--project", filepath.Dir(box.Write(box.Root+"/other/.keep", ""))), "pgrep -f 'http[.]server'")
			succeeds(t, other, "kill $(lsof -ti :"+port+")")
			if done := client.Poll(server.ID); done.Fields["exit"] != "143" {
				t.Errorf("%+v", done)
			}

			left := succeeds(t, client, "nohup sleep 600 > /dev/null 2>&1 & echo $!")
			wantIn(t, left.Notes, "sleep (pid "+strings.TrimSpace(left.Output)+")")
			client.Close()
			succeeds(t, other, "kill "+left.Output)
		})
	}
}

func TestTemporaryFilesWorkInside(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	ours, theirs := box.Root+"-ours", box.Root+"-theirs" // directly in /tmp
	t.Cleanup(func() { _, _ = os.RemoveAll(ours), os.RemoveAll(theirs) })
	client := box.Serve()
	succeeds(t, client, "echo one > "+ours)
	box.Write(theirs+"/notes", "kept")
	wantIn(t, succeeds(t, client, "echo two >> "+ours+" && cat "+theirs+"/notes").Output, "kept")
	wantIn(t, outside(t, box, "cat "+ours), "one\ntwo\n")
	fails(t, client, "rm -r "+theirs, "echo x > "+theirs+"/notes")
	succeeds(t, client, "rm "+ours)

	succeeds(t, client, "tmux -L t new-session -d -s own 'sleep 600'")
	wantIn(t, succeeds(t, client, "tmux -L t list-sessions && tmux -L t kill-server").Output, "own: 1 windows")
}

// serveFiles serves a new folder on the loopback.
func serveFiles(t *testing.T, box *rig.Box) (dir, url string) {
	dir = box.Root + "/served"
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return dir, server.URL
}

func TestPipInstallsInside(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	python := rig.Python(t)
	served, url := serveFiles(t, box)
	box.Write(served+"/dep.py", "answer = 42\n")
	box.Write(served+"/dep-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: dep\nVersion: 1\n")
	box.Write(served+"/dep-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
	box.Write(served+"/dep-1.dist-info/RECORD", "")
	outside(t, box, "cd "+served+"; "+python+" -m zipfile -c dep-1-py3-none-any.whl dep.py dep-1.dist-info")
	install := python + " -m pip install -q --disable-pip-version-check --no-index --target deps " + url + "/dep-1-py3-none-any.whl"
	wantIn(t, succeeds(t, box.Serve(), install+" && cat deps/dep.py", patient).Output, "42")
}

var patient = rig.Args{"yield_after": 120}

func TestCargoFetchesInsideAndUsesThePersonsCrates(t *testing.T) {
	t.Parallel()
	box := newBox(t, inProject)
	// The person's rustup, if cargo is that, has its toolchains in the real home folder.
	box.Setenv("RUSTUP_HOME", os.Getenv("HOME")+"/.rustup")
	rig.Need(t, "cargo")
	served, url := serveFiles(t, box)
	box.Write(served+"/config.json", `{"dl": "`+url+`/{crate}.crate"}`)
	for _, name := range []string{"old", "new"} {
		box.Write(served+"/"+name+"-1.0.0/Cargo.toml", "[package]\nname = \""+name+"\"\nversion = \"1.0.0\"\n")
		box.Write(served+"/"+name+"-1.0.0/src/lib.rs", "")
		sum := sha256.Sum256([]byte(outside(t, box, fmt.Sprintf("cd %s; tar -cz %[2]s-1.0.0 | tee %[2]s.crate", served, name))))
		box.Write(served+"/3/"+name[:1]+"/"+name, fmt.Sprintf(`{"name": %q, "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, name, sum))
	}
	box.Write(box.Home+"/.cargo/config.toml", "[source.crates-io]\nreplace-with = \"own\"\n[source.own]\nregistry = \"sparse+"+url+"/\"\n")
	box.Write("src/lib.rs", "")
	box.Write("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"1.0.0\"\n[dependencies]\nold = \"1\"\n")
	outside(t, box, "cargo fetch -q")
	client := box.Serve()
	succeeds(t, client, "cargo check --offline", patient)
	succeeds(t, client, `echo 'new = "1"' >> Cargo.toml && cargo check`, patient)
	if found := outside(t, box, "find ~/.cargo -name 'new*'"); found != "" {
		t.Errorf("the person's cache was written: %s", found)
	}
}

func TestJavaAndMavenWorkInside(t *testing.T) {
	t.Parallel()
	rig.Need(t, "mvn")
	box := newBox(t, inProject)
	served, url := serveFiles(t, box)
	pom := func(name, more string) string {
		return "<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>" + name + "</artifactId><version>1</version><packaging>pom</packaging>" + more + "</project>"
	}
	parent := func(name string) string {
		return "<parent><groupId>g</groupId><artifactId>" + name + "</artifactId><version>1</version><relativePath/></parent>"
	}
	// One parent has to be downloaded, and only the person has the other.
	box.Write(served+"/g/new/1/new-1.pom", pom("new", parent("old")))
	box.Write(box.Home+"/.m2/repository/g/old/1/old-1.pom", pom("old", ""))
	box.Write("pom.xml", pom("shop", parent("new")))
	box.Write("settings.xml", "<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>"+url+"</url></mirror></mirrors></settings>")
	box.Write("Temp.java", `class Temp { public static void main(String[] a) throws Exception { System.out.println(java.io.File.createTempFile("made", "").delete()); } }`)
	box.Setenv("MAVEN_OPTS", "-Duser.home="+box.Home) // Java takes the home folder from the user database
	client := box.Serve()
	succeeds(t, client, "mvn -q -B -s settings.xml validate", patient)
	wantIn(t, succeeds(t, client, "java Temp.java", patient).Output, "true")
}
