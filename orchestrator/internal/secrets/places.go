package secrets

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// isEnvFile recognises .env and its kin, but not the templates for them. Whether git
// ignores it need not be asked: what the repository tracks is never masked.
func isEnvFile(name string) bool {
	isKin := strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || name == ".dev.vars" || name == ".npmrc"
	return isKin && !slices.ContainsFunc([]string{"example", "sample", "template", ".dist"}, func(word string) bool { return strings.Contains(name, word) })
}

// folder is what one folder held when it was last listed.
type folder struct {
	stamp             stamp
	envFiles, folders []string
	// keys are the files that may be ssh's private keys.
	keys []string
}

// thirdPartyFolders names the folders that hold what is not the project's own.
var thirdPartyFolders = []string{"node_modules", "vendor", "venv", "target", "dist", "build", "__pycache__"}

func (k *Keeper) list(dir string) folder {
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return folder{}
	}
	f := folder{stamp: stampOf(info)}
	if last := k.folders[dir]; f.stamp == last.stamp && f.stamp != (stamp{}) {
		return last
	}
	open, err := os.Open(dir)
	if err != nil {
		return folder{}
	}
	defer open.Close()
	const mostEntries = 2000
	entries, _ := open.ReadDir(mostEntries)
	if len(entries) == mostEntries {
		f.envFiles = []string{dir + "/.env"}
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir():
			if !strings.HasPrefix(name, ".") && !slices.Contains(thirdPartyFolders, name) {
				f.folders = append(f.folders, filepath.Join(dir, name))
			}
		case isEnvFile(name):
			f.envFiles = append(f.envFiles, filepath.Join(dir, name))
		case filepath.Base(dir) == ".ssh" && !strings.HasSuffix(name, ".pub") && !strings.HasPrefix(name, "known_hosts"):
			f.keys = append(f.keys, filepath.Join(dir, name))
		}
	}
	k.folders[dir] = f
	return f
}

// envFiles returns the .env files to look at now: those in the project's root and in
// the command's folder, those that it names, and now and then all in the project.
func (k *Keeper) envFiles(scene Scene) []string {
	paths := slices.Concat(k.list(scene.Project).envFiles, k.walk(scene.Project))
	if scene.Dir != scene.Project {
		paths = append(paths, k.list(scene.Dir).envFiles...)
	}
	const mostRead = 16 << 10
	var folders []string
	for word := range strings.FieldsFuncSeq(scene.Command[:min(len(scene.Command), mostRead)], func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()'\"=", r) }) {
		switch {
		case folders != nil && folders[len(folders)-1] == "": // after cd
			folders[len(folders)-1] = k.resolve(scene.Dir, word)
		case word == "cd" && len(folders) < 5:
			folders = append(folders, "")
		case isEnvFile(filepath.Base(word)):
			for _, dir := range append(folders, scene.Dir) {
				paths = append(paths, k.resolve(dir, word))
			}
		}
	}
	return paths
}

func (k *Keeper) resolve(dir, word string) string {
	if inHome, found := strings.CutPrefix(word, "~/"); found {
		return filepath.Join(k.home, inHome)
	} else if filepath.IsAbs(word) {
		return word
	}
	return filepath.Join(dir, word)
}

// walk lists the project's upper folders, breadth first, unless it has just done so. It skips a
// project that is the home folder, because macOS shows a permission dialog for parts of that.
func (k *Keeper) walk(project string) (paths []string) {
	const mostFolders, every = 400, 5 * time.Second
	if time.Since(k.walked[project]) < every || project == k.home || project == "/" {
		return nil
	}
	k.walked[project] = time.Now()
	queue := slices.Clone(k.list(project).folders)
	for i := 0; i < min(len(queue), mostFolders); i++ {
		f := k.list(queue[i])
		paths, queue = append(paths, f.envFiles...), append(queue, f.folders...)
	}
	return paths
}

// credentialNames are the files, in the home folder, in which common tools keep a login.
var credentialNames = []string{
	".aws/credentials", ".netrc", ".npmrc", ".pypirc", ".git-credentials", ".pgpass", ".my.cnf", ".vault-token", ".docker/config.json", ".kube/config",
	".config/gh/hosts.yml", ".config/glab-cli/config.yml", ".config/gcloud/application_default_credentials.json", ".cargo/credentials.toml",
	".gem/credentials", ".terraform.d/credentials.tfrc.json", ".cache/huggingface/token",
}

func (k *Keeper) credentialFiles() []string {
	if k.home == "" {
		return k.logins
	}
	paths := slices.Concat(k.list(k.home+"/.ssh").keys, k.logins)
	for _, name := range credentialNames {
		paths = append(paths, k.home+"/"+name)
	}
	return paths
}
