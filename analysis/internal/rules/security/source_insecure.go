package security

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "source-insecure",
	Severity: model.Warning,
	Summary:  "A source turns to plain HTTP, or loses its signature verification.",
	Why: "What a source serves is applied with the rights of the GitOps controller. Without TLS or a signature, " +
		"anyone on the path can choose what that is.",
	Remedy: "Use `https://`, leave out `insecure`, and keep `verify`. Addresses inside the cluster are fine.",
	Example: `
-- sources/charts.yaml --
 apiVersion: source.toolkit.fluxcd.io/v1
 kind: HelmRepository
 metadata: {name: charts}
 spec:
   interval: 1h
-  url: https://charts.example.com
+  url: http://charts.example.com
`,
	Check: func(pass *rules.Pass) {
		for _, change := range pass.Changes {
			if o := change.After; o != nil && strings.HasSuffix(o.Group, ".toolkit.fluxcd.io") {
				reportInsecureFluxSource(pass, change)
			}
		}
		for o := range pass.Changed("Application") {
			spec := o.Get("spec")
			for _, address := range append(spec.Find("source.repoURL"), spec.Find("sources[].repoURL")...) {
				reportPlainHTTP(pass, model.Field(address), address.Str())
			}
		}
		for _, u := range pass.Units {
			for _, source := range nestedSources(u.After) {
				reportPlainHTTP(pass, rules.SourceLine(pass.Head, u.After, source), source.URL)
			}
		}
	},
})

// nestedSources lists the remote bases, files and charts that a unit's files in this repository name.
func nestedSources(u *unit.Rendered) []unit.Source {
	if u == nil {
		return nil
	}
	sources := u.Sources()
	isRemote := func(input unit.Input) bool { return !input.Source.Local() }
	if len(sources) == 0 || slices.ContainsFunc(u.Spec.Inputs(), isRemote) {
		return nil
	}
	return sources
}

const tamperingRisk = "so anyone on the network path can change what gets deployed"

func reportPlainHTTP(pass *rules.Pass, at model.Subject, address string) {
	if host, outside := outsideHost(address); outside && strings.HasPrefix(address, "http://") {
		pass.Report(model.Problem{
			Message: fmt.Sprintf("`%s` is read over plain HTTP, %s.", host, tamperingRisk),
			At:      at, Key: host,
		})
	}
}

// verifyPaths lists where a Flux source and a HelmRelease ask for signatures.
var verifyPaths = []object.Path{object.Keys("spec", "verify"), object.Keys("spec", "chart", "spec", "verify")}

func reportInsecureFluxSource(pass *rules.Pass, change model.Change) {
	o := change.After
	address := o.Get("spec", "url")
	for _, other := range []string{"endpoint", "image"} {
		if !address.Exists() {
			address = o.Get("spec", other)
		}
	}
	if host, outside := outsideHost(address.Str()); outside && o.Get("spec", "insecure").Bool() {
		pass.Report(model.Problem{
			Message: fmt.Sprintf("%s `%s` reaches `%s` without TLS, %s.", o.Kind, o.Name, host, tamperingRisk),
			At:      model.Field(o.Get("spec", "insecure")),
		})
	} else {
		reportPlainHTTP(pass, model.Field(address), address.Str())
	}
	for _, verify := range verifyPaths {
		removed := change.Before.Root().At(verify).Exists() && !o.Root().At(verify).Exists()
		// A release that turns to a chartRef has its verification there.
		if removed && !o.Get("spec", "chartRef").Exists() {
			pass.Report(model.Problem{
				Message: fmt.Sprintf("%s `%s` no longer verifies signatures, "+
					"so Flux will deploy whatever the source serves.", o.Kind, o.Name),
				At: model.Field(o.Root().At(verify)),
			})
		}
	}
}

// outsideHost returns an address's host, and whether that is known to be outside the cluster.
func outsideHost(address string) (string, bool) {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || object.HasPlaceholder(address) {
		return "", false
	}
	host := strings.TrimSuffix(parsed.Hostname(), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return host, !ip.IsLoopback()
	}
	// Two labels with a port, or with a hyphen in the second, are a Service and its namespace: "gitea.tools:3000".
	_, domain, dotted := strings.Cut(host, ".")
	shortServiceName := !strings.Contains(domain, ".") && (parsed.Port() != "" || strings.Contains(domain, "-"))
	fullServiceName := strings.HasSuffix(host, ".svc") || strings.Contains(host, ".svc.")
	return host, dotted && !shortServiceName && !fullServiceName
}
