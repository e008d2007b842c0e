package discover

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// versionEvidence maps the files that state a cluster's Kubernetes version to that version.
type versionEvidence map[string]string

// versionByKind finds the version in the manifests that upgrade or create a cluster.
var versionByKind = map[string]*regexp.Regexp{
	"Plan":              regexp.MustCompile(`(?m)^\s+version:\s*["']?v(1\.\d+)\.\d+[+-](?:k3s|rke2r)`),
	"KubernetesUpgrade": regexp.MustCompile(`(?m)^\s+version:\s*["']?v(1\.\d+)\.\d+`),
	"ClusterConfig":     regexp.MustCompile(`(?ms)eksctl\.io/.*?^  version:\s*["']?(1\.\d+)`),
}

var talosVersion = regexp.MustCompile(`(?m)^kubernetesVersion:\s*["']?v?(1\.\d+)`)

func findVersions(files *tree.Tree, scanner *scan.Scanner) versionEvidence {
	found := versionEvidence{}
	look := func(file string, pattern *regexp.Regexp) {
		match := pattern.FindSubmatch(tree.Text(files.Content(file)))
		if match != nil && naming.ArchiveAbove(file) == "" {
			found[file] = string(match[1])
		}
	}
	for kind, pattern := range versionByKind {
		for _, file := range scanner.FilesNaming(kind) {
			look(file, pattern)
		}
	}
	for _, file := range files.Paths() {
		if name := path.Base(file); name == "talconfig.yaml" || name == "talenv.yaml" {
			look(file, talosVersion)
		}
	}
	return found
}

// of returns the version that the files in a cluster's folders agree on, or else that all agree on, or "".
func (e versionEvidence) of(cluster string) string {
	var own, all []string
	for file, version := range e {
		all = append(all, version)
		if slices.Contains(strings.Split(file, "/"), cluster) {
			own = append(own, version)
		}
	}
	for _, versions := range [][]string{own, all} {
		if len(versions) > 0 && slices.Min(versions) == slices.Max(versions) {
			return versions[0]
		}
	}
	return ""
}
