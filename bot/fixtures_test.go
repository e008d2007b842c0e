package bot

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/leadline-bot/leadline/config"
)

// deployment has its pull policy on line policyLine. "always" is a fault with a fix.
func deployment(name, policy string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
spec:
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
        - name: %[1]s
          image: registry.example.com/%[1]s:1.4.0
          imagePullPolicy: %[2]s
`, name, policy)
}

const (
	policyLine = 15
	shopFile   = "apps/shop/deployment.yaml"
	cartFile   = "apps/cart/deployment.yaml"
)

var (
	fleet = files{
		shopFile:    deployment("shop", "IfNotPresent"),
		cartFile:    deployment("cart", "IfNotPresent"),
		"README.md": "The fleet.\n",
	}
	brokenShop = files{shopFile: deployment("shop", "always")}
	brokenCart = files{cartFile: deployment("cart", "always")}
	soundShop  = files{shopFile: deployment("shop", "Always")}
)

func with(sets ...files) files {
	all := files{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  level: info\n"
}

func offline(settings *config.Server) { settings.Sources.Offline = true }

// fluxCluster is a cluster that applies all of its folder.
func fluxCluster(name string) files {
	return files{"clusters/" + name + "/flux-system/gotk-sync.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: https://git.example.test/fleet, ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec:
  interval: 1m
  prune: true
  targetNamespace: flux-system
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./clusters/` + name + "\n"}
}

// slowSource is a remote manifest that holds up each review that needs it, until it is released.
type slowSource struct {
	*httptest.Server
	asked, abandoned atomic.Int32
	release          func()
}

func startSlowSource(t testing.TB) *slowSource {
	released := make(chan struct{})
	s := &slowSource{release: sync.OnceFunc(func() { close(released) })}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.asked.Add(1)
		select {
		case <-released:
			_, _ = io.WriteString(w, configMap("remote"))
		case <-r.Context().Done():
			s.abandoned.Add(1)
		}
	}))
	t.Cleanup(s.Close)
	t.Cleanup(s.release)
	return s
}

func (s *slowSource) allow(settings *config.Server) {
	settings.AllowHosts = []string{s.Listener.Addr().String()}
}

func (s *slowSource) unit() files {
	return files{"slow/kustomization.yaml": "resources:\n  - " + s.URL + "/v1.0.0/remote.yaml\n"}
}
