package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"cuemux/panes/confine"
)

// addOwnFolders gives the project's commands a temporary folder and caches of
// their own, and returns the environment that points to them. The person's own
// caches stay read-only, since programs outside the sandbox run what is in them.
func addOwnFolders(plan *confine.Plan, r Request, home string) ([]string, error) {
	userCache, _ := os.UserCacheDir()
	userCache = cmp.Or(userCache, home+"/.cache")
	name := fmt.Sprintf("%.6x", sha256.Sum256([]byte(r.Project)))
	temp, cache := filepath.Join(tempRoot(), name), filepath.Join(userCache, "cuemux/sandbox", name)
	for _, dir := range []string{tempRoot(), temp, cache} {
		if err := makePrivate(dir); err != nil {
			return nil, err
		}
	}
	env := environment(slices.Clone(r.Env))
	if !isInside(env.get("TMPDIR"), plan.Write) {
		env.set("TMPDIR", temp)
	}
	env.set("TMPPREFIX", temp+"/zsh") // for zsh's here-documents
	// redirect leaves a cache alone if the user has made it writable.
	redirect := func(variable, usual, own string) bool {
		if isInside(cmp.Or(env.get(variable), usual), plan.Write) {
			return false
		}
		env.set(variable, filepath.Join(cache, own))
		return true
	}
	redirect("GOCACHE", userCache+"/go-build", "go-build")
	redirect("GOLANGCI_LINT_CACHE", userCache+"/golangci-lint", "golangci-lint")
	redirect("npm_config_cache", home+"/.npm", "npm")
	redirect("npm_config_devdir", userCache+"/node-gyp", "node-gyp")
	redirect("YARN_CACHE_FOLDER", userCache+"/yarn", "yarn")
	redirect("BUN_INSTALL_CACHE_DIR", home+"/.bun/install/cache", "bun")
	redirect("PIP_CACHE_DIR", userCache+"/pip", "pip")
	redirect("UV_CACHE_DIR", home+"/.cache/uv", "uv")
	redirect("CCACHE_DIR", userCache+"/ccache", "ccache")

	goSetting := env.goSettings()
	goPath, _, _ := strings.Cut(cmp.Or(goSetting("GOPATH"), home+"/go"), ":")
	modules := cmp.Or(goSetting("GOMODCACHE"), goPath+"/pkg/mod")
	if redirect("GOMODCACHE", modules, "go/pkg/mod") {
		// GOPATH holds the checksum database's state. GOBIN stays, so that
		// `go install` fails and does not install where nobody would look.
		env.set("GOBIN", cmp.Or(goSetting("GOBIN"), goPath+"/bin"))
		env.set("GOPATH", cache+"/go")
		// Modules that the person has are copied from their cache, and not downloaded again.
		if proxy := goSetting("GOPROXY"); proxy != "" {
			env.set("GOPROXY", (&url.URL{Scheme: "file", Path: modules + "/cache/download"}).String()+","+proxy)
		}
	}
	plan.Write = append(plan.Write, temp, cache)
	return env, nil
}

// tempRoot is short, because programs put sockets in their temporary folder.
func tempRoot() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("cuemux-sandbox-%d", os.Getuid()))
}

// makePrivate checks the owner, since anyone can make a folder in /tmp.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()) {
		return fmt.Errorf("%s is not a folder of yours; remove it", dir)
	}
	return err
}
