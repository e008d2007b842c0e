package source

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

func TestCredentialCoversOnlyWhatIsUnderIt(t *testing.T) {
	granted := grant("https://git.example.test/acme/base.git", "**").Credentials
	for address, want := range map[string]bool{
		"https://git.example.test/acme/base":                true,
		"https://GIT.example.test/acme/base.git":            true,
		"https://git.example.test/acme/base/raw/a.yaml":     true,
		"https://git.example.test/acme/base-secrets":        false,
		"https://git.example.test/acme/base.github":         false,
		"https://git.example.test/acme":                     false,
		"https://git.example.test/acme/base/../other":       false,
		"https://git.example.test/acme/base/%2e%2e/other":   false,
		"https://git.example.test/acme/base/%252e%252e/x":   false,
		"https://git.example.test/acme/base/..;/other":      false,
		"http://git.example.test/acme/base":                 false,
		"https://git.example.test:8443/acme/base":           false,
		"https://git.example.test.other.test/acme/base":     false,
		"https://git.example.test@other.test/acme/base.git": false,
	} {
		if _, got := nearest(granted, must(url.Parse(address))); got != want {
			t.Errorf("%s: covered is %t, want %t", address, got, want)
		}
	}
}

func TestPrivateChartStaysWithItsRepositories(t *testing.T) {
	private, public := newSite(t), newSite(t)
	direct := chartAt(private.publish("/private", "1.0.0"), "1.0.0")
	public.redirect("/moved.tgz", private.URL+"/private/files/shop-1.0.0.tgz")
	options := Options{
		Sources:    grant(private.URL+"/private", "forge.test/acme/*"),
		CacheDir:   t.TempDir(),
		Repository: "forge.test/Acme/gitops",
	}
	allowed := fetcher(t, options)
	wantVersion(t, allowed, direct, "1.0.0")
	must(allowed.Fetch(t.Context(), fileAt(public.URL+"/moved.tgz")))

	options.Repository = "forge.test/stranger/gitops"
	stranger := fetcher(t, options)
	wantStop(t, stranger, direct, skipped, "no credentials")
	wantStop(t, stranger, fileAt(public.URL+"/moved.tgz"), skipped, "no credentials")
}

func TestLoginGoesToNoOtherHost(t *testing.T) {
	private, other := newSite(t), newSite(t)
	private.put("/private/index.yaml", "entries: {shop: [{version: 1.0.0, urls: ['"+other.URL+"/shop.tgz']}]}")
	private.redirect("/private/moved.tgz", other.URL+"/shop.tgz")
	other.put("/shop.tgz", chartArchive("1.0.0"))
	f := fetcher(t, Options{Sources: grant(private.URL, "**")})
	wantVersion(t, f, chartAt(private.URL+"/private", "1.0.0"), "1.0.0")
	must(f.Fetch(t.Context(), fileAt(private.URL+"/private/moved.tgz")))
	if other.logins > 0 {
		t.Errorf("another host got the login %d times", other.logins)
	}
}

func TestReasonHoldsNoSecretOfTheAddress(t *testing.T) {
	address := strings.Replace(newSite(t).URL, "://", "://reader:hunter2@", 1) + "/gone.yaml?token=hunter2"
	reason := wantStop(t, fetcher(t, Options{}), fileAt(address), failed, "/gone.yaml")
	if strings.Contains(reason, "hunter2") {
		t.Errorf("the reason shows the password: %s", reason)
	}
}

// ownHome gives the test empty Helm, Docker and git configurations.
func ownHome(t *testing.T) string {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": "", "XDG_CONFIG_HOME": "", "DOCKER_CONFIG": "",
		"GIT_CONFIG_GLOBAL": "gitconfig", "GIT_CONFIG_SYSTEM": "none",
		"HELM_REPOSITORY_CONFIG": "repositories.yaml", "HELM_REGISTRY_CONFIG": "registry.json",
	} {
		t.Setenv(name, filepath.Join(home, value))
	}
	return home
}

func TestUsersHelmLogin(t *testing.T) {
	address := newSite(t).publish("/private", "1.0.0")
	const saved = "repositories:\n- {name: acme, url: '%s', username: reader, password: hunter2, caFile: ''}\n"
	writeFile(filepath.Join(ownHome(t), "repositories.yaml"), fmt.Sprintf(saved, address))
	user := fetcher(t, Options{Sources: config.Sources{UserCredentials: true}})
	wantVersion(t, user, chartAt(address, "1.0.0"), "1.0.0")
	wantStop(t, fetcher(t, Options{}), chartAt(address, "1.0.0"), skipped, "no credentials")
}

func TestDockerCredentialHelper(t *testing.T) {
	home := ownHome(t)
	helper, dockerConfig := filepath.Join(home, "docker-credential-fixed"), filepath.Join(home, "config.json")
	writeFile(helper, "#!/bin/sh\necho '{\"Username\": \"reader\", \"Secret\": \"hunter2\"}'\n")
	must(0, os.Chmod(helper, 0o700))
	t.Setenv("PATH", home)
	writeFile(dockerConfig, `{"credHelpers": {"registry.example.test": "fixed"}}`)
	user := config.Sources{UserCredentials: true}
	operator := config.Sources{DockerConfig: dockerConfig, Credentials: []config.Credential{
		{URL: "oci://registry.example.test/acme", Repositories: []string{"forge.test/acme/*"}},
	}}
	for _, c := range []struct {
		sources                   config.Sources
		repository, address, want string
	}{
		{user, "", "https://registry.example.test/any/shop", "hunter2"},
		{user, "", "http://registry.example.test/any/shop", ""},
		{user, "", "https://other.example.test/any/shop", ""},
		{operator, "forge.test/acme/gitops", "https://registry.example.test/acme/shop", "hunter2"},
		{operator, "forge.test/acme/gitops", "http://registry.example.test/acme/shop", ""},
		{operator, "forge.test/acme/gitops", "https://registry.example.test/other/shop", ""},
		{operator, "forge.test/stranger/gitops", "https://registry.example.test/acme/shop", ""},
	} {
		login := must(newLogins(c.sources, c.repository)).forRegistry(t.Context(), must(url.Parse(c.address)))
		if login.Password != c.want {
			t.Errorf("%q at %s gets the password %q, want %q", c.repository, c.address, login.Password, c.want)
		}
	}
}

func TestGuardHoldsForEveryKind(t *testing.T) {
	s := newSite(t)
	f := fetcher(t, Options{Sources: config.Sources{Guard: true}})
	registry := strings.Replace(s.URL, "http", "oci", 1)
	for _, source := range []unit.Source{
		fileAt(s.URL + "/a.yaml"), chartAt(s.URL, "1.0.0"), chartAt(registry, "1.0.0"),
		{Kind: unit.Artifact, URL: registry + "/a", PlainHTTP: true}, {Kind: unit.Git, URL: s.URL + "/a.git"},
	} {
		wantStop(t, f, source, skipped, "LEADLINE_ALLOW_HOSTS")
	}
	if len(s.asked) > 0 {
		t.Errorf("the server was asked for %v", s.asked)
	}
}
