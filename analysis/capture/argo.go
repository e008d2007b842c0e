package capture

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

// This file has the only place where something from inside a Secret is printed: the name, project and bare address of
// a cluster, which Argo CD shows in every Application that is made for it.

var publicKeys = []string{"name", "project", "server", "namespaces", "clusterResources", "shard"}

func argoClusterOf(secret dataObject) snapshot.ArgoCluster {
	var private []string
	values := map[string]string{}
	for key, encoded := range secret.Data {
		decoded, _ := base64.StdEncoding.DecodeString(encoded) // the server has checked it
		values[key] = strings.TrimSpace(string(decoded))
		if !slices.Contains(publicKeys, key) {
			private = append(append(private, encoded, values[key]), textsIn(decoded)...)
		}
	}
	server, login := bareServer(values["server"])
	private = append(private, login...)
	cluster := snapshot.ArgoCluster{
		Name: values["name"], Server: server, Project: values["project"],
		Labels: safeLabels(secret.Metadata.Labels, private), Annotations: map[string]string{},
	}
	for _, text := range []*string{&cluster.Name, &cluster.Server, &cluster.Project} {
		// Argo CD names a cluster after its address, unless it is told otherwise.
		if *text = credential.BareAddresses(*text); repeats(*text, private) || hasSureCredential(*text) {
			*text = snapshot.Hidden
		}
	}
	for key, value := range secret.Metadata.Annotations {
		if cluster.Annotations[key] = value; mayBeSecret(key, value) || repeats(value, private) {
			cluster.Annotations[key] = snapshot.Hidden
		}
	}
	delete(cluster.Annotations, corev1.LastAppliedConfigAnnotation)
	return cluster
}

// derived matches the keys under which tools keep a copy or a digest of a whole object.
var derived = regexp.MustCompile(`(?i)(applied|original|hash|checksum|digest|sha\d*|md5)([^a-z]|$)`)

// openInConfig lists the parts of a cluster's config that only say which cluster it is, and how to log in.
var openInConfig = []string{"serverName", "clusterName", "roleARN", "profile", "command", "apiVersion"}

// textsIn lists the strings in a cluster's config, which is JSON.
func textsIn(config []byte) (texts []string) {
	object.WrapJSON(config).Walk(func(n object.Node) bool {
		// The arguments of a login command name the cluster and its region far more often than a credential.
		isOpen := slices.Contains(openInConfig, n.Key())
		if n.Key() == "args" {
			texts = append(texts, credential.InArguments(n.Strings())...)
			return false
		}
		if text := n.Str(); text != "" && !isOpen && (credential.IsSure(n.Key()) || credential.Distinctive(text)) {
			texts = append(texts, text)
		}
		return true
	})
	return texts
}

// bareServer returns an address without its login, query and fragment, and then the secrets among those.
func bareServer(text string) (string, []string) {
	address, err := url.Parse(text)
	switch {
	case text == "":
		return "", nil
	case err != nil || address.Host == "" || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@"):
		// A password with a slash in it makes the login look like a host.
		return snapshot.Hidden, []string{text}
	}
	password, found := address.User.Password()
	if !found {
		password = address.User.Username()
	}
	bare := url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}
	return bare.String(), []string{password, address.RawQuery}
}

// safeLabels hides the values that are credentials by their key, or repeat a private one.
func safeLabels(labels map[string]string, private []string) map[string]string {
	safe := map[string]string{}
	for key, value := range labels {
		secret := derived.MatchString(key) || credential.Under(key, value) || hasSureCredential(value)
		if safe[key] = value; secret || repeats(value, private) {
			safe[key] = snapshot.Hidden
		}
	}
	return safe
}

// mayBeSecret errs towards hiding. A template takes a short, plain value from an annotation.
func mayBeSecret(key, value string) bool {
	const longest = 200
	return len(value) > longest || strings.ContainsAny(value, "\n{") || credential.BareAddresses(value) != value ||
		derived.MatchString(key) || credential.Under(key, value) ||
		len(credential.Find(value))+len(credential.InSecret(key, value)) > 0
}

func hasSureCredential(text string) bool {
	return slices.ContainsFunc(credential.Find(text), func(span credential.Span) bool { return span.Sure })
}

// repeats reports whether a text holds a private value, plain or in base64.
func repeats(text string, private []string) bool {
	const shortest = 4
	return slices.ContainsFunc(private, func(value string) bool {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(value))
		return len(value) >= shortest && (strings.Contains(text, value) || strings.Contains(text, encoded))
	})
}
