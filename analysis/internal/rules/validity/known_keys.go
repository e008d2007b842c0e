package validity

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
)

// knownKeys has paragraphs. The first line of each is "prefix annotations|labels reader", and the rest are names.
// The prefix "-" is none. Keys that work as either are listed as annotations.
//
//go:embed known_keys.txt
var knownKeys string

type knownKey struct {
	// reader is the program that reads it.
	reader string
	label  bool
}

var wellKnown = sync.OnceValue(func() map[string]knownKey {
	keys := map[string]knownKey{}
	for paragraph := range strings.SplitSeq(knownKeys, "\n\n") {
		heading, names, _ := strings.Cut(paragraph, "\n")
		words := strings.SplitN(heading, " ", 3)
		for name := range strings.FieldsSeq(names) {
			keys[strings.TrimPrefix(words[0]+"/"+name, "-/")] = knownKey{reader: words[2], label: words[1] == "labels"}
		}
	}
	return keys
})

var namesByPrefix = sync.OnceValue(func() map[string][]string {
	names := map[string][]string{}
	for key := range wellKnown() {
		if prefix, name, found := strings.Cut(key, "/"); found {
			names[prefix] = append(names[prefix], name)
		}
	}
	return names
})

func isKnownAnnotation(key string) bool {
	known, is := wellKnown()[key]
	return is && !known.label
}

// valueSet is the values that a controller takes for a key.
type valueSet struct {
	words []string
	// pattern is for values that cannot be listed, and meaning says what it matches.
	pattern *regexp.Regexp
	meaning string
	// list is set when commas separate several values.
	list bool
	// open is set when new words keep coming, so that only a likely typo is reported.
	open    bool
	anyCase bool
}

func (v valueSet) accepts(value string) bool {
	isWord := func(word string) bool { return word == value || (v.anyCase && strings.EqualFold(word, value)) }
	return slices.ContainsFunc(v.words, isWord) || (v.pattern != nil && v.pattern.MatchString(value))
}

func (v valueSet) String() string {
	if v.meaning != "" {
		return v.meaning
	}
	return schema.Alternatives(v.words)
}

var acceptedValues = sync.OnceValue(func() map[string]valueSet {
	words := strings.Fields
	flag := valueSet{words: words("true false"), pattern: regexp.MustCompile(`^[01tfTF]$`), anyCase: true}
	number := valueSet{pattern: regexp.MustCompile(`^[-+]?\d+$`), meaning: "a whole number"}
	fluxSwitch := valueSet{words: words("enabled disabled"), anyCase: true}
	const nginx, aws = "nginx.ingress.kubernetes.io/", "service.beta.kubernetes.io/aws-load-balancer-"
	return map[string]valueSet{
		"helm.sh/hook": {
			list: true, anyCase: true,
			words: words(`pre-install post-install pre-upgrade post-upgrade pre-delete post-delete
				pre-rollback post-rollback test test-success test-failure crd-install`),
		},
		"helm.sh/hook-delete-policy": {
			list: true, anyCase: true,
			words: words("before-hook-creation hook-succeeded hook-failed"),
		},
		"helm.sh/hook-weight":     number,
		"helm.sh/resource-policy": {words: words("keep"), anyCase: true, open: true},

		"argocd.argoproj.io/hook": {
			list:  true,
			words: words("PreSync Sync PostSync SyncFail PreDelete PostDelete Skip"),
		},
		"argocd.argoproj.io/hook-delete-policy": {
			list:  true,
			words: words("BeforeHookCreation HookSucceeded HookFailed"),
		},
		"argocd.argoproj.io/sync-wave": number,
		"argocd.argoproj.io/secret-type": {
			open:  true,
			words: words("repository repo-creds cluster repository-write repo-write-creds scm-creds"),
		},
		"argocd.argoproj.io/compare-options": {
			list: true, open: true,
			words: words("IgnoreExtraneous ServerSideDiff=true ServerSideDiff=false IncludeMutationWebhook=true"),
		},
		"argocd.argoproj.io/sync-options": {
			list: true, open: true,
			words: words(`Prune=false Prune=true Prune=confirm Delete=false Delete=true Delete=confirm
				Validate=false Validate=true SkipDryRunOnMissingResource=true SkipDryRunOnMissingResource=false
				PruneLast=true PruneLast=false Replace=true Replace=false Force=true Force=false
				ServerSideApply=true ServerSideApply=false`),
		},

		"kustomize.toolkit.fluxcd.io/prune":      fluxSwitch,
		"kustomize.toolkit.fluxcd.io/reconcile":  fluxSwitch,
		"kustomize.toolkit.fluxcd.io/force":      fluxSwitch,
		"kustomize.toolkit.fluxcd.io/substitute": {words: words("enabled disabled")},
		"kustomize.toolkit.fluxcd.io/ssa":        {words: words("Override Merge IfNotPresent Ignore"), anyCase: true},

		"istio-injection":         {words: words("enabled disabled")},
		"istio.io/dataplane-mode": {words: words("ambient none"), open: true},
		"istio.io/waypoint-for":   {words: words("service workload all none")},
		"sidecar.istio.io/inject": {
			words: words("true false"), anyCase: true,
			pattern: regexp.MustCompile(`(?i)^(y|yes|on|n|no|off)$`),
		},

		"storageclass.kubernetes.io/is-default-class": {words: words("true false")},
		"ingressclass.kubernetes.io/is-default-class": {words: words("true false")},
		"prometheus.io/scrape":                        {words: words("true false")},
		"prometheus.io/scheme":                        {words: words("http https")},

		nginx + "ssl-redirect":          flag,
		nginx + "force-ssl-redirect":    flag,
		nginx + "ssl-passthrough":       flag,
		nginx + "use-regex":             flag,
		nginx + "enable-cors":           flag,
		nginx + "canary":                flag,
		nginx + "canary-weight":         number,
		nginx + "proxy-connect-timeout": number,
		nginx + "proxy-read-timeout":    number,
		nginx + "proxy-send-timeout":    number,
		nginx + "backend-protocol":      {words: words("HTTP HTTPS AUTO_HTTP GRPC GRPCS FCGI"), anyCase: true},
		nginx + "proxy-body-size": {
			pattern: regexp.MustCompile(`^\d+[bBkKmMgG]?$`),
			meaning: "a size such as `50m`",
		},

		aws + "scheme":                          {words: words("internal internet-facing")},
		aws + "nlb-target-type":                 {words: words("instance ip")},
		"alb.ingress.kubernetes.io/scheme":      {words: words("internal internet-facing")},
		"alb.ingress.kubernetes.io/target-type": {words: words("instance ip")},
	}
})
