package setup_test

import (
	"bufio"
	"context"
	"encoding/json"
	"html"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/connect"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// flow is a set-up under way, whose page a browser has opened.
type flow struct {
	file, action, manifest string
	local                  string
	ended                  chan error
}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// browser stops at GitHub's page for installing.
var browser = &http.Client{CheckRedirect: func(req *http.Request, _ []*http.Request) error {
	if strings.HasSuffix(req.URL.Path, "/installations/new") {
		return http.ErrUseLastResponse
	}
	return nil
}}

func browse(t *testing.T, address string, form url.Values) (status int, body string) {
	t.Helper()
	send := browser.Get
	if form != nil {
		send = func(address string) (*http.Response, error) { return browser.PostForm(address, form) }
	}
	resp := must[*http.Response](t)(send(address))
	defer func() { _ = resp.Body.Close() }()
	return resp.StatusCode, string(must[[]byte](t)(io.ReadAll(resp.Body)))
}

func start(ctx context.Context, t *testing.T, registration connect.GitHubRegistration) flow {
	t.Helper()
	registration.PublicURL = "https://leadline.example.com/"
	listener := must[net.Listener](t)(net.Listen("tcp", "127.0.0.1:0"))
	f := flow{
		file:  filepath.Join(t.TempDir(), "settings.yaml"),
		local: "http://" + listener.Addr().String(),
		ended: make(chan error, 1),
	}
	terminal, out := io.Pipe()
	go func() {
		f.ended <- setup.GitHub(ctx, registration, listener, f.file, out)
		_ = out.Close()
	}()
	lines := bufio.NewScanner(terminal)
	for lines.Scan() && !strings.Contains(lines.Text(), f.local) {
	}
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	_, page := browse(t, strings.TrimSpace(lines.Text()), nil)
	form := regexp.MustCompile(`(?s)action="(.*?)".*value="(.*?)"`).FindStringSubmatch(page)
	f.action, f.manifest = html.UnescapeString(form[1]), html.UnescapeString(form[2])
	return f
}

func TestTheAppWorksWithTheSavedSettings(t *testing.T) {
	forge := forgetest.Start(t, forgetest.GitHubApp)
	f := start(t.Context(), t, connect.GitHubRegistration{URL: forge.URL, Organization: "acme", Name: `"><b>`})
	if want := forge.URL + "/organizations/acme/settings/apps/new?state="; !strings.HasPrefix(f.action, want) {
		t.Errorf("the form goes to %s", f.action)
	}
	if status, _ := browse(t, f.local+"/created?code=planted&state=guessed", nil); status != http.StatusForbidden {
		t.Errorf("an answer with another state got %d", status)
	}
	if status, body := browse(t, f.action, url.Values{"manifest": {f.manifest}}); status != http.StatusFound {
		t.Fatalf("%d %s", status, body)
	}
	if err := <-f.ended; err != nil {
		t.Fatal(err)
	}
	if mode := must[os.FileInfo](t)(os.Stat(f.file)).Mode(); mode != 0o600 {
		t.Errorf("the key is saved with mode %v", mode)
	}
	settings := must[config.Server](t)(config.LoadServer(f.file, func(string) string { return "" }, nil))
	if err := settings.Validate(); err != nil || settings.PublicURL != "https://leadline.example.com" {
		t.Fatalf("public URL %q: %v", settings.PublicURL, err)
	}
	if g := settings.GitHub; g.ClientID != "Iv23-client-of-the-app" || g.ClientSecret != "client-secret-of-the-app" {
		t.Errorf("sign-in is set up with the client %q and the secret %q", g.ClientID, g.ClientSecret)
	}
	client := must[map[string]vcs.Forge](t)(connect.Forges(settings, nil, nil))[vcs.GitHub]
	found := must[vcs.Setup](t)(client.Inspect(t.Context(), forge.NewRepo(nil).Repo, ""))
	if len(found.Lacks) > 0 || len(found.Hooks[0].LacksEvents) > 0 {
		t.Errorf("the new App lacks something: %+v", found)
	}
}

func TestTheManifestAsksForNoMoreThanIsNeeded(t *testing.T) {
	for readOnly, contents := range map[bool]string{false: "write", true: "read"} {
		registration := connect.GitHubRegistration{
			PublicURL: "https://leadline.example.com", ReadOnlyContents: readOnly,
		}
		_, manifest, err := registration.Form("", "")
		var got struct {
			Permissions map[string]string    `json:"default_permissions"`
			Hook        struct{ URL string } `json:"hook_attributes"`
			Callbacks   []string             `json:"callback_urls"`
			Public      bool
		}
		if err != nil || json.Unmarshal([]byte(manifest), &got) != nil {
			t.Fatalf("%s: %v", manifest, err)
		}
		if got.Public || got.Hook.URL != "https://leadline.example.com/webhooks/github" {
			t.Fatalf("%s: %v", manifest, err)
		}
		if !slices.Equal(got.Callbacks, []string{"https://leadline.example.com/reviews/sign-in/github"}) {
			t.Errorf("the callbacks are %q", got.Callbacks)
		}
		want := map[string]string{
			"checks": "write", "contents": contents, "statuses": "write",
			"issues": "read", "merge_queues": "read", "metadata": "read", "pull_requests": "write",
		}
		if diff := cmp.Diff(want, got.Permissions); diff != "" {
			t.Error(diff)
		}
	}
}

func TestASetUpThatFailsLeavesNoFile(t *testing.T) {
	for want, cause := range map[string]func(*forgetest.Forge, flow, context.CancelFunc){
		"stopped before": func(_ *forgetest.Forge, _ flow, interrupt context.CancelFunc) { interrupt() },
		"did not hand over": func(forge *forgetest.Forge, f flow, _ context.CancelFunc) {
			forge.Inject(forgetest.Fault{Path: "/conversions"})
			browse(t, f.action, url.Values{"manifest": {f.manifest}})
		},
	} {
		forge := forgetest.Start(t, forgetest.GitHubApp)
		ctx, interrupt := context.WithCancel(t.Context())
		f := start(ctx, t, connect.GitHubRegistration{URL: forge.URL})
		cause(forge, f, interrupt)
		if err := <-f.ended; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(f.file); err == nil {
			t.Errorf("%s: the file is left", want)
		}
		interrupt()
	}
}

func TestBadInputIsRefusedBeforeAnAppExists(t *testing.T) {
	file := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(file, []byte("an earlier key"), 0o600); err != nil {
		t.Fatal(err)
	}
	for publicURL, want := range map[string]string{
		"": "--public-url", "leadline.example.com": "--public-url", "https://leadline.example.com": "--out",
	} {
		err := setup.GitHub(t.Context(), connect.GitHubRegistration{PublicURL: publicURL}, nil, file, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", publicURL, err)
		}
	}
	if kept := must[[]byte](t)(os.ReadFile(file)); string(kept) != "an earlier key" {
		t.Errorf("the file now holds %q", kept)
	}
}
