package argocd

import (
	"os"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// variables is Argo CD's build environment.
type variables map[string]string

var commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)

func (s Spec) variablesOf(source source) variables {
	settings := source.settings()
	revision := settings.Get("targetRevision").Scalar()
	v := variables{
		"ARGOCD_APP_NAME":                   s.Application.Name,
		"ARGOCD_APP_NAMESPACE":              s.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           s.Project,
		"ARGOCD_APP_SOURCE_REPO_URL":        settings.Get("repoURL").Str(),
		"ARGOCD_APP_SOURCE_PATH":            settings.Get("path").Scalar(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": revision,
	}
	_, notVersion := semver.StrictNewVersion(revision)
	pinnedChart := source.Location.Source.Kind == unit.Chart && notVersion == nil
	for name, length := range map[string]int{
		"ARGOCD_APP_REVISION": len(revision), "ARGOCD_APP_REVISION_SHORT": 7, "ARGOCD_APP_REVISION_SHORT_8": 8,
	} {
		// The commit that a merge will make is unknown, and must not show as a change.
		v[name] = "${" + name + "}"
		if pinnedChart || commitID.MatchString(revision) {
			v[name] = revision[:min(length, len(revision))]
		}
	}
	return v
}

// expand fills in $NAME and ${NAME}. An unknown name is empty, and "$$" is a dollar sign.
func (v variables) expand(text string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return "$"
		}
		if whole := "${" + name + "}"; ofStandIn(whole) {
			return whole
		}
		return v[name]
	})
}

// expand builds the environment only for text that has a variable, since every review plans every Application.
func (r *render) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return r.variablesOf(r.source).expand(text)
}

func (r *render) expandValues(entries map[string]string) map[string]string {
	expanded := make(map[string]string, len(entries))
	for key, value := range entries {
		expanded[key] = r.expand(value)
	}
	return expanded
}
