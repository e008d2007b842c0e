package argocd

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/kubetest"
)

// realArgoCD is Argo CD's API server and repo-server on loopback. No controller runs, so nothing is deployed.
type realArgoCD struct {
	url     string
	cluster *kubetest.Server
	// toLocal swaps the fixtures' addresses for those on this machine, and toFixture swaps them back.
	toLocal, toFixture *strings.Replacer
}

func startArgoCD(t *testing.T) *realArgoCD {
	argocd, redis := testprogram.Need(t, "argocd"), testprogram.Need(t, "redis-server")
	helm := testprogram.Need(t, "helm")
	testprogram.Need(t, "kustomize")
	dir, files := t.TempDir(), unittest.Tree(testdata(t, "repository.txtar"))
	own, other := commit(t, filesUnder(t, files, "")), commit(t, filesUnder(t, files, "other/"))
	charts := serveCharts(t, helm, filepath.Join(own, "charts/echo"))
	ports := kubetest.FreePorts(t, 5)
	argo := &realArgoCD{
		url: "http://127.0.0.1:" + ports[0], cluster: kubetest.Start(t),
		toLocal:   strings.NewReplacer(ownURL, "file://"+own, otherURL, "file://"+other, chartsURL, charts),
		toFixture: strings.NewReplacer("file://"+own, ownURL),
	}
	installation := decode(t, testdata(t, "installation.yaml")+"---\n"+testdata(t, "clusters.yaml"))
	for _, o := range append(installation, owners(t)...) {
		if o.Kind != "ApplicationSet" || o.Name == "served" {
			must(0, argo.cluster.Apply([]byte(argo.toLocal.Replace(string(o.JSON)))))(t)
		}
	}
	environment := func(server string) []string {
		return []string{
			"ARGOCD_BINARY_NAME=" + server, "PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + dir,
			"ARGOCD_GPG_ENABLED=false", "ARGOCD_PLUGINSOCKFILEPATH=" + dir,
			"ARGOCD_FAKE_IN_CLUSTER=true", "KUBECONFIG=" + argo.cluster.Kubeconfig,
		}
	}
	shared := []string{
		"--address=127.0.0.1", "--metrics-address=127.0.0.1", "--redis=127.0.0.1:" + ports[1], "--loglevel=warn",
	}
	kubetest.Run(t, nil, redis, "--bind", "127.0.0.1", "--port", ports[1], "--save", "", "--dir", dir)
	kubetest.Run(t, environment("argocd-repo-server"), argocd,
		append(shared, "--port="+ports[2], "--metrics-port="+ports[3], "--disable-tls")...)
	log, ended := kubetest.Run(t, environment("argocd-server"), argocd, append(shared,
		"--port="+ports[0], "--metrics-port="+ports[4],
		"--repo-server=127.0.0.1:"+ports[2], "--repo-server-redis=127.0.0.1:"+ports[1], "--repo-server-plaintext",
		"--namespace=argocd", "--insecure", "--disable-auth", "--appset-enable-scm-providers=false")...)

	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		answer, err := argo.call(http.MethodGet, "applications/directory/manifests", "")
		if answer.Get("manifests").Exists() {
			return argo
		}
		if len(ended) > 0 || time.Now().After(deadline) {
			t.Fatalf("Argo CD did not start: %v %s\n%s", err, answer.JSON(), must(os.ReadFile(log))(t))
		}
	}
}

// commit makes a git repository, and returns its folder.
func commit(t *testing.T, files map[string][]byte) string {
	dir := filepath.Join(t.TempDir(), "repository")
	for name, content := range files {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))(t)
		must(0, os.WriteFile(filepath.Join(dir, name), content, 0o600))(t)
	}
	run(t, dir, "git", "init", "--initial-branch=main")
	run(t, dir, "git", "add", ".")
	record := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty"}
	run(t, dir, "git", append(record, "--message=fixtures")...)
	run(t, dir, "git", "tag", oldTag)
	run(t, dir, "git", append(record, "--message=later")...)
	return dir
}

func serveCharts(t *testing.T, helm, chart string) string {
	dir := t.TempDir()
	run(t, dir, helm, "package", chart)
	run(t, dir, helm, "repo", "index", ".")
	must(0, os.WriteFile(filepath.Join(dir, "values.yaml"), []byte(servedValues), 0o600))(t)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL
}

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
}

// render returns an Application's objects or an ApplicationSet's Applications, or else Argo CD's refusal.
func (a *realArgoCD) render(t *testing.T, owner *object.Object) (objects []map[string]any, refusal string) {
	if owner.Kind == "ApplicationSet" {
		body := `{"applicationSet":` + string(owner.JSON) + `}`
		answer := must(a.call(http.MethodPost, "applicationsets/generate", body))(t)
		for _, application := range answer.Get("applications").Items() {
			objects = append(objects, essentials(t, application.JSON()))
		}
		return objects, answer.Get("message").Str()
	}
	answer := must(a.call(http.MethodGet, "applications/"+owner.Name+"/manifests", ""))(t)
	for _, manifest := range answer.Get("manifests").Strings() {
		objects = append(objects, essentials(t, []byte(manifest)))
	}
	return objects, answer.Get("message").Str()
}

func (a *realArgoCD) call(method, path, body string) (object.Node, error) {
	request, err := http.NewRequest(method, a.url+"/api/v1/"+path, strings.NewReader(a.toLocal.Replace(body)))
	if err != nil {
		return object.Node{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	if err != nil {
		return object.Node{}, err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	return object.WrapJSON([]byte(a.toFixture.Replace(string(answer)))), err
}
