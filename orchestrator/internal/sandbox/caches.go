package sandbox

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// caches points build tools to caches of the project's own. The person's stay
// read-only, since programs outside the sandbox run what is in them.
type caches struct {
	env *environment
	// own holds the project's caches, and usual is the person's folder for caches.
	own, home, usual string
	writable         []string
	// projects are the folders in which to look for a tool's manifest.
	projects []string
}

func (c caches) redirect() {
	c.move("GOCACHE", c.usual+"/go-build", "go-build")
	c.move("GOLANGCI_LINT_CACHE", c.usual+"/golangci-lint", "golangci-lint")
	c.move("npm_config_cache", c.home+"/.npm", "npm")
	c.move("npm_config_devdir", c.usual+"/node-gyp", "node-gyp")
	c.move("YARN_CACHE_FOLDER", c.usual+"/yarn", "yarn")
	c.move("BUN_INSTALL_CACHE_DIR", c.home+"/.bun/install/cache", "bun")
	c.move("PIP_CACHE_DIR", c.usual+"/pip", "pip")
	c.move("UV_CACHE_DIR", c.home+"/.cache/uv", "uv")
	c.move("CCACHE_DIR", c.usual+"/ccache", "ccache")
	c.moveGo()
	c.moveCargo()
	c.moveGradle()
	c.moveMaven()
}

// move points a variable to the project's cache named own, and returns the person's folder that it
// replaces. If the sandbox may write to that folder, it changes nothing and returns "".
func (c caches) move(variable, usual, own string) (theirs string) {
	if theirs = cmp.Or(c.env.get(variable), usual); !filepath.IsAbs(theirs) || isInside(theirs, c.writable) {
		return ""
	}
	c.env.set(variable, filepath.Join(c.own, own))
	return theirs
}

func (c caches) moveGo() {
	goSetting := c.env.goSettings()
	goPath, _, _ := strings.Cut(cmp.Or(goSetting("GOPATH"), c.home+"/go"), ":")
	modules := c.move("GOMODCACHE", cmp.Or(goSetting("GOMODCACHE"), goPath+"/pkg/mod"), "go/pkg/mod")
	if modules == "" {
		return
	}
	// GOPATH holds the checksum database's state. GOBIN stays, so that
	// `go install` fails and does not install where nobody would look.
	c.env.set("GOBIN", cmp.Or(goSetting("GOBIN"), goPath+"/bin"))
	c.env.set("GOPATH", c.own+"/go")
	// Modules that the person has are copied from their cache, and not downloaded again.
	if proxy := goSetting("GOPROXY"); proxy != "" {
		c.env.set("GOPROXY", (&url.URL{Scheme: "file", Path: modules + "/cache/download"}).String()+","+proxy)
	}
}

func (c caches) moveCargo() {
	theirs := c.move("CARGO_HOME", c.home+"/.cargo", "cargo")
	if theirs == "" {
		return
	}
	c.env.set("CARGO_INSTALL_ROOT", cmp.Or(c.env.get("CARGO_INSTALL_ROOT"), theirs)) // as with GOBIN
	home := lending{theirs: theirs, caches: c.own, name: "cargo"}
	home.link("config.toml", "config", "credentials.toml", "credentials", "bin", "env")
	if home.exists() && c.uses("Cargo.toml") {
		home.mirror("registry/index", "registry/cache", "git/db")
	}
}

func (c caches) moveGradle() {
	theirs := c.move("GRADLE_USER_HOME", c.home+"/.gradle", "gradle")
	if theirs == "" {
		return
	}
	if _, err := os.Stat(theirs + "/caches/modules-2"); err == nil {
		c.env.set("GRADLE_RO_DEP_CACHE", cmp.Or(c.env.get("GRADLE_RO_DEP_CACHE"), theirs+"/caches"))
	}
	home := lending{theirs: theirs, caches: c.own, name: "gradle"}
	home.link("gradle.properties", "init.gradle", "init.gradle.kts", "init.d")
	if home.exists() && c.uses("gradlew") {
		home.linkEach("wrapper/dists/*/*/*", "jdks/*")
	}
}

// moveMaven sets a property in MAVEN_OPTS, since Maven has no variable for its repository.
func (c caches) moveMaven() {
	options := c.env.get("MAVEN_OPTS")
	theirs := c.home + "/.m2"
	if isInside(theirs+"/repository", c.writable) || strings.Contains(options, "maven.repo.local") || strings.ContainsAny(c.own+theirs, " \t") {
		return
	}
	c.env.set("MAVEN_OPTS", strings.TrimSpace(options+" -Dmaven.repo.local="+c.own+"/maven/repository -Dmaven.repo.local.tail="+theirs+"/repository"))
	c.move("MAVEN_USER_HOME", theirs, "maven") // for mvnw
	if home := (lending{theirs: theirs, caches: c.own, name: "maven"}); home.exists() && c.uses("pom.xml") {
		home.linkEach("wrapper/dists/*/*")
		home.mirror("repository") // Maven before 3.9 ignores maven.repo.local.tail
	}
}

// uses reports whether a project, or a folder directly in it, has a manifest.
func (c caches) uses(manifest string) bool {
	for _, dir := range c.projects {
		top := list(dir)
		if top.has(manifest) {
			return true
		}
		for _, name := range top.folders {
			if _, err := os.Lstat(filepath.Join(dir, name, manifest)); err == nil {
				return true
			}
		}
	}
	return false
}
