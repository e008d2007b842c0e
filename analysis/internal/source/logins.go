package source

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/leadline-bot/leadline/config"
)

// logins holds the credentials that the repository under review may use, and no others.
type logins struct {
	granted      []config.Credential
	user         bool
	dockerConfig string
	helm         func() []config.Credential
}

func newLogins(sources config.Sources, repository string) (*logins, error) {
	l := &logins{user: sources.UserCredentials, dockerConfig: sources.DockerConfig, helm: sync.OnceValue(helmLogins)}
	for _, credential := range sources.Credentials {
		for _, glob := range credential.Repositories {
			matches, err := doublestar.Match(strings.ToLower(glob), strings.ToLower(repository))
			if err != nil {
				return nil, fmt.Errorf("the credential for %s lists the repositories %q: %w", credential.URL, glob, err)
			}
			if matches {
				l.granted = append(l.granted, credential)
				break
			}
		}
	}
	return l, nil
}

// scope is equal for two reviews only if they may read the same sources. It covers every credential,
// since an index or a redirect at a public address can lead to a private one.
func (l *logins) scope() string {
	scope := fmt.Sprint(l.user)
	for _, credential := range l.granted {
		scope += fmt.Sprintf(" %q %q", credential.URL, credential.Username)
	}
	return scope
}

// forAddress returns the login for an HTTP or git address, if there is one.
func (l *logins) forAddress(address *url.URL) (config.Credential, bool) {
	credential, found := nearest(l.granted, address)
	if !found && l.user {
		credential, found = nearest(l.helm(), address)
	}
	return credential, found && credential.Password != ""
}

// forRegistry returns the login for an OCI repository, whose address has the scheme that it is reached by.
// A granted credential with no password stands for the login in the operator's Docker configuration.
func (l *logins) forRegistry(ctx context.Context, address *url.URL) auth.Credential {
	// A repository must not get a password sent in the clear by calling a registry insecure.
	private := address.Scheme == "https" || isLoopback(address.Hostname())
	credential, granted := nearest(l.granted, address)
	if !granted && private {
		credential, granted = nearest(l.granted, &url.URL{Scheme: "oci", Host: address.Host, Path: address.Path})
	}
	if credential.Password != "" {
		return auth.Credential{Username: credential.Username, Password: credential.Password}
	}
	for _, store := range l.dockerStores(granted, l.user && private) {
		// A credential helper that is missing or locked must not block the pull of a public chart.
		login, err := store.Get(ctx, credentials.ServerAddressFromRegistry(address.Host))
		if err == nil && login != auth.EmptyCredential {
			return login
		}
	}
	return auth.EmptyCredential
}

func (l *logins) dockerStores(operators, users bool) (stores []credentials.Store) {
	add := func(store *credentials.DynamicStore, err error) {
		if err == nil {
			stores = append(stores, store)
		}
	}
	if l.dockerConfig != "" && (operators || users) {
		add(credentials.NewStore(l.dockerConfig, credentials.StoreOptions{}))
	}
	if users {
		helmConfig := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
		add(credentials.NewStore(helmConfig, credentials.StoreOptions{}))
		add(credentials.NewStoreFromDocker(credentials.StoreOptions{}))
	}
	return stores
}

// helmLogins reads what `helm repo add` saved.
func helmLogins() []config.Credential {
	var saved struct{ Repositories []config.Credential }
	content, err := os.ReadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")))
	if err != nil || yaml.Unmarshal(content, &saved) != nil {
		return nil
	}
	return saved.Repositories
}

// nearest returns the credential with the longest URL that address lies under.
func nearest(all []config.Credential, address *url.URL) (best config.Credential, found bool) {
	// A server may read these as a step out of the credential's path.
	if strings.Contains(address.Path, "/..") || strings.ContainsAny(address.Path, `\%`) {
		return best, false
	}
	for _, credential := range all {
		base, err := url.Parse(credential.URL)
		if err != nil || base.Scheme != address.Scheme || !strings.EqualFold(base.Host, address.Host) {
			continue
		}
		prefix := strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), ".git")
		rest, under := strings.CutPrefix(address.Path+"/", prefix)
		if under && strings.HasPrefix(strings.TrimPrefix(rest, ".git"), "/") && len(credential.URL) > len(best.URL) {
			best, found = credential, true
		}
	}
	return best, found
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback()
}
