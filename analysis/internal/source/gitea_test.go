package source

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/giteatest"
)

// gitea has the organisations public and private. Each holds the chart shop, in its
// Helm repository and in its OCI registry, and the git repository base.
type gitea struct {
	*giteatest.Server
	host, home       string
	digest, untagged string
}

func (g *gitea) post(t *testing.T, path, body string) {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, g.URL+path, strings.NewReader(body)))
	request.Header = http.Header{"Authorization": {"token " + g.Token}, "Content-Type": {"application/json"}}
	response := must(http.DefaultClient.Do(request))
	answer := must(io.ReadAll(response.Body))
	if response.Body.Close() != nil || response.StatusCode != http.StatusCreated {
		t.Fatalf("POST %s: %s: %s", path, response.Status, answer)
	}
}

func runHelm(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("helm", append(args, "--plain-http")...).CombinedOutput()
	if err != nil {
		t.Fatalf("helm %s: %v: %s", args[0], err, out)
	}
	return string(out)
}

func startGitea(t *testing.T) *gitea {
	testprogram.Need(t, "helm")
	g := &gitea{Server: giteatest.Start(t), home: ownHome(t)}
	g.host = strings.TrimPrefix(g.URL, "http://")
	runHelm(t, "registry", "login", g.host, "--username", giteatest.Admin, "--password", g.Token)
	base := newClone(t.TempDir())
	g.untagged = base.history()
	for _, owner := range []string{"public", "private"} {
		g.post(t, "/api/v1/orgs", `{"username": "`+owner+`", "visibility": "`+owner+`"}`)
		g.post(t, "/api/v1/orgs/"+owner+"/repos", `{"name": "base", "default_branch": "main"}`)
		base.git("push", "--quiet", "--mirror", "http://"+giteatest.Admin+":"+g.Token+"@"+g.host+"/"+owner+"/base.git")
		for _, version := range []string{"1.1.0+build.7", "1.0.0"} {
			archive := filepath.Join(t.TempDir(), "shop.tgz")
			writeFile(archive, chartArchive(version))
			g.post(t, "/api/packages/"+owner+"/helm/api/charts", chartArchive(version))
			pushed := runHelm(t, "push", archive, "oci://"+g.host+"/"+owner)
			if owner == "public" {
				g.digest = regexp.MustCompile(`sha256:\w+`).FindString(pushed)
			}
		}
	}
	return g
}

// sourcesOf maps each source of an organisation to a file in it.
func (g *gitea) sourcesOf(owner string) map[unit.Source]string {
	return map[unit.Source]string{
		chartAt(g.URL+"/api/packages/"+owner+"/helm", "1.x"):                                       "Chart.yaml",
		{Kind: unit.Chart, URL: g.host + "/" + owner, Name: "shop", Range: "1.x", PlainHTTP: true}: "Chart.yaml",
		{Kind: unit.Git, URL: g.URL + "/" + owner + "/base.git", Range: "1.x"}:                     stateFile,
	}
}

func (g *gitea) granting(password string) config.Sources {
	sources := config.Sources{Guard: true, AllowHosts: []string{g.host}}
	for _, address := range []string{
		g.URL + "/api/packages/private", g.URL + "/private/base", "oci://" + g.host + "/private",
	} {
		sources.Credentials = append(sources.Credentials, config.Credential{
			URL: address, Username: giteatest.Admin, Password: password, Repositories: []string{"forge.test/acme/*"},
		})
	}
	return sources
}

func TestRealGitea(t *testing.T) {
	g := startGitea(t)
	wantAll := func(t *testing.T, owner string, options Options) {
		t.Helper()
		for source, file := range g.sourcesOf(owner) {
			wantFile(t, fetcher(t, options), source, file, "1.1.0")
		}
	}

	t.Run("without credentials", func(t *testing.T) {
		wantAll(t, "public", Options{})
		for source := range g.sourcesOf("private") {
			wantStop(t, fetcher(t, Options{}), source, skipped, "private")
		}
	})

	t.Run("with the operator's credentials", func(t *testing.T) {
		options := Options{Sources: g.granting(g.Token), Repository: "forge.test/acme/gitops", CacheDir: t.TempDir()}
		wantAll(t, "private", options)
		stranger := options
		stranger.Repository = "forge.test/stranger/gitops"
		for source := range g.sourcesOf("private") {
			wantStop(t, fetcher(t, stranger), source, skipped, "private")
		}
		options.Sources.Offline = true
		wantAll(t, "private", options)
	})

	t.Run("with refused credentials", func(t *testing.T) {
		f := fetcher(t, Options{Sources: g.granting("expired"), Repository: "forge.test/acme/gitops"})
		for source := range g.sourcesOf("private") {
			wantStop(t, f, source, errored, "credentials were refused")
		}
	})

	t.Run("with the user's logins", func(t *testing.T) {
		writeFile(filepath.Join(g.home, "gitconfig"), "[credential]\nhelper = store\n")
		writeFile(filepath.Join(g.home, ".git-credentials"), "http://"+giteatest.Admin+":"+g.Token+"@"+g.host+"\n")
		writeFile(filepath.Join(g.home, "repositories.yaml"),
			"repositories: [{url: '"+g.URL+"/api/packages/private/helm', "+
				"username: "+giteatest.Admin+", password: '"+g.Token+"'}]")
		wantAll(t, "private", Options{Sources: config.Sources{UserCredentials: true}})
		for source := range g.sourcesOf("private") {
			wantStop(t, fetcher(t, Options{}), source, skipped, "private")
		}
	})

	t.Run("tags and digests", func(t *testing.T) {
		mirrors := []config.Mirror{{URL: "oci://" + g.host + "/charts", Place: g.URL + "/public"}}
		f := fetcher(t, Options{Sources: config.Sources{Mirrors: mirrors}})
		at := func(ref, versions string) unit.Source {
			return unit.Source{Kind: unit.Chart, URL: "oci://" + g.host + "/charts/shop", Ref: ref, Range: versions}
		}
		for _, source := range []unit.Source{
			at("1.0.0", ""), at(g.digest, "1.x"), at("", "9.9.9@"+g.digest), at("", "1.0.0"), at("", "~1.0"),
		} {
			wantVersion(t, f, source, "1.0.0")
		}
		for _, source := range []unit.Source{at("", ""), at("", "1.1.0+build.7"), at("1.1.0_build.7", "")} {
			wantVersion(t, f, source, "1.1.0+build.7")
		}
		wantStop(t, f, at("", "1.0.1"), failed, "no version matches 1.0.1")
		wantStop(t, f, at("1.0.1", ""), failed, "no version matches 1.0.1")
		wantStop(t, f, at("", "v1.0.0"), failed, "there is one named 1.0.0")
		wantStop(t, f, at("not a tag", ""), failed, "neither a tag nor a digest")
	})

	t.Run("artifact", func(t *testing.T) {
		repository := must(remote.NewRepository(g.host + "/public/manifests"))
		repository.PlainHTTP = true
		login := auth.Credential{Username: giteatest.Admin, Password: g.Token}
		repository.Client = &auth.Client{Credential: auth.StaticCredential(g.host, login)}
		const layerType = "application/vnd.cncf.flux.content.v1.tar+gzip"
		const configType = "application/vnd.cncf.flux.config.v1+json"
		layer := must(oras.PushBytes(t.Context(), repository, layerType, []byte(pack("./"+stateFile, "packed"))))
		options := oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}}
		manifest := must(oras.PackManifest(t.Context(), repository, oras.PackManifestVersion1_0, configType, options))
		must(0, repository.Tag(t.Context(), manifest, "latest"))
		source := unit.Source{Kind: unit.Artifact, URL: "oci://" + g.host + "/public/manifests", PlainHTTP: true}
		wantFile(t, fetcher(t, Options{}), source, stateFile, "packed")
		wantStop(t, fetcher(t, Options{Limits: config.Limits{SourceSize: 16}}), source, errored, "sourceSize limit")
	})

	t.Run("git refs", func(t *testing.T) {
		checkHistory(t, fetcher(t, Options{}), unit.Source{Kind: unit.Git, URL: g.URL + "/public/base"}, g.untagged)
	})
}
