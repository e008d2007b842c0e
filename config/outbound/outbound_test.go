package outbound

import (
	"context"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/leadline-bot/leadline/config"
)

// fakeNetwork is a network whose every connection ends at one server on loopback.
type fakeNetwork struct {
	*Network
	server  *httptest.Server
	names   map[string][]string
	dialled []string
}

func newFakeNetwork(t *testing.T, sources config.Sources, proxy string) *fakeNetwork {
	t.Helper()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		t.Setenv(name, proxy)
	}
	t.Setenv("NO_PROXY", "direct.test")
	t.Setenv("no_proxy", "direct.test")
	network, err := New(sources)
	if err != nil {
		t.Fatal(err)
	}
	n := &fakeNetwork{Network: network, names: map[string][]string{
		"public.test": {"203.0.113.7"}, "direct.test": {"203.0.113.8"},
		"inner.test": {"10.1.2.3"}, "mixed.test": {"203.0.113.7", "10.1.2.3"},
	}}
	n.server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(out, r, to, http.StatusFound)
		}
	}))
	t.Cleanup(n.server.Close)
	n.Resolve = func(_ context.Context, host string) (addresses []netip.Addr, _ error) {
		for _, address := range n.names[host] {
			addresses = append(addresses, netip.MustParseAddr(address))
		}
		return addresses, nil
	}
	n.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		n.dialled = append(n.dialled, address)
		return net.Dial("tcp", n.server.Listener.Addr().String())
	}
	return n
}

func (n *fakeNetwork) get(address string) error {
	n.CloseIdleConnections()
	n.dialled = nil
	response, err := n.Client().Get(address)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// want checks what a request dials, and whether it ends in a refusal.
func (n *fakeNetwork) want(t *testing.T, address string, want error, dialled ...string) {
	t.Helper()
	if err := n.get(address); !errors.Is(err, want) || !slices.Equal(n.dialled, dialled) {
		t.Errorf("%s: dialled %v and got %v, want %v and %v", address, n.dialled, err, dialled, want)
	}
}

func TestGuardRefusesWhatIsNotPublic(t *testing.T) {
	n := newFakeNetwork(t, config.Sources{Guard: true}, "")
	for _, host := range []string{
		"127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.7.7", "100.64.0.1", "0.0.0.0", "224.0.0.7",
		"[::1]", "[::]", "[fd12::1]", "[fe80::7%25eth0]", "[::ffff:10.1.2.3]", "[64:ff9b::a01:203]", "[2002:a01:203::]",
		"inner.test", "mixed.test",
	} {
		n.want(t, "http://"+host, ErrRefused)
	}
	n.want(t, "http://[2001:db8::7]", nil, "[2001:db8::7]:80")
}

func TestGuardDialsTheAddressThatItChecked(t *testing.T) {
	n := newFakeNetwork(t, config.Sources{Guard: true}, "")
	n.want(t, "http://public.test", nil, "203.0.113.7:80")
	n.names["public.test"] = []string{"10.1.2.3"}
	n.want(t, "http://public.test", ErrRefused)
}

func TestAPanicWhileDiallingFailsOnlyTheRequest(t *testing.T) {
	n := newFakeNetwork(t, config.Sources{Guard: true}, "")
	n.Resolve = func(context.Context, string) ([]netip.Addr, error) { panic("a broken resolver") }
	if err := n.get("http://public.test"); err == nil || !strings.Contains(err.Error(), "a broken resolver") {
		t.Errorf("got %v", err)
	}
}

func TestGuardChecksEachRedirect(t *testing.T) {
	n := newFakeNetwork(t, config.Sources{Guard: true}, "")
	n.want(t, "http://public.test?to=http://inner.test", ErrRefused, "203.0.113.7:80")
	n.want(t, "http://public.test?to=http://direct.test", nil, "203.0.113.7:80", "203.0.113.8:80")
}

func TestAllowedHosts(t *testing.T) {
	for entry, want := range map[string]error{
		"inner.test": nil, " Inner.Test": nil, "*.test": nil, "inner.test:8080": nil,
		"10.1.2.3": nil, "10.0.0.0/8": nil,
		"inner.test:443": ErrRefused, "10.2.0.0/16": ErrRefused, "ner.test": ErrRefused, "": ErrRefused,
	} {
		n := newFakeNetwork(t, config.Sources{Guard: true, AllowHosts: []string{entry}}, "")
		if err := n.get("http://inner.test:8080"); !errors.Is(err, want) {
			t.Errorf("allowing %q: got %v, want %v", entry, err, want)
		}
	}
	mirrors := []config.Mirror{{URL: "oci://x", Place: "http://inner.test/x"}}
	mirrored := newFakeNetwork(t, config.Sources{Guard: true, Mirrors: mirrors}, "")
	mirrored.want(t, "http://inner.test", nil, "inner.test:80")
	mirrored.want(t, "http://inner.test:81", ErrRefused)
	newFakeNetwork(t, config.Sources{}, "").want(t, "http://inner.test", nil, "inner.test:80")
}

func TestBehindAProxyTheDestinationIsChecked(t *testing.T) {
	n := newFakeNetwork(t, config.Sources{Guard: true}, "http://10.9.9.9:3128")
	n.want(t, "http://public.test", nil, "10.9.9.9:3128")
	n.want(t, "http://inner.test", ErrRefused)
	n.want(t, "http://10.9.9.9:3128", ErrRefused)
	n.want(t, "http://public.test?to=http://inner.test", ErrRefused, "10.9.9.9:3128")
	n.want(t, "http://direct.test", nil, "203.0.113.8:80")

	env, err := n.GitEnv(t.Context(), nil, "https://public.test/a.git")
	if err != nil || !slices.Contains(env, "GIT_CONFIG_VALUE_0=http://10.9.9.9:3128") {
		t.Errorf("git is not given the proxy: %v, %v", env, err)
	}
}

func (n *fakeNetwork) listRefs(t *testing.T, address string) error {
	env, err := n.GitEnv(t.Context(), []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}, address)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(t.Context(), "git", "ls-remote", address)
	cmd.Dir, cmd.Env = t.TempDir(), env
	if out, err := cmd.CombinedOutput(); err != nil {
		return errors.New(string(out))
	}
	return nil
}

func TestGitUnderTheGuard(t *testing.T) {
	var followed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		followed.Store(followed.Load() || strings.HasPrefix(r.URL.Path, "/new"))
		http.Redirect(out, r, "/new/info/refs?"+r.URL.RawQuery, http.StatusFound)
	}))
	defer server.Close()
	n := newFakeNetwork(t, config.Sources{Guard: true, AllowHosts: []string{"127.0.0.0/8"}}, "")
	for _, address := range []string{
		"https://inner.test/a.git", "git@public.test:a.git", "git://public.test/a.git", "file:///a.git",
	} {
		if _, err := n.GitEnv(t.Context(), nil, address); err == nil {
			t.Errorf("git may talk to %s", address)
		}
	}

	n.names["localhost"] = []string{"127.0.0.1"}
	address := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	if err := n.listRefs(t, address); err == nil || !strings.Contains(err.Error(), "302") || followed.Load() {
		t.Errorf("git did not stop at the redirect: %v", err)
	}
	env, err := n.GitEnv(t.Context(), nil, "https://public.test/a.git")
	if err != nil || !strings.Contains(strings.Join(env, "\n"), "=public.test:443:203.0.113.7\n") {
		t.Errorf("git is not held to the address that was checked: %v, %v", env, err)
	}
}

func TestPrivateCA(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if _, err := New(config.Sources{CABundle: bundle}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing bundle gives %v", err)
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(bundle, certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	for file, trusted := range map[string]bool{"": false, bundle: true} {
		n := newFakeNetwork(t, config.Sources{CABundle: file}, "")
		n.server = server
		if err := n.get(server.URL); (err == nil) != trusted {
			t.Errorf("HTTP with the bundle %q: %v", file, err)
		}
		if err := n.listRefs(t, server.URL); (err == nil) != trusted {
			t.Errorf("git with the bundle %q: %v", file, err)
		}
	}
}
