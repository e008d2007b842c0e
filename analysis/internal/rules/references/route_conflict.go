package references

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "route-conflict",
	Severity: model.Warning,
	Summary:  "Two routes send the same host and path to different backends.",
	Why:      "The controller picks one, usually the older, or refuses the newer. The other's backend gets no traffic, and nothing says so.",
	Remedy:   "Give each route its own host or path.",
	Example: `
-- shop/routes.yaml --
 apiVersion: gateway.networking.k8s.io/v1
 kind: HTTPRoute
 metadata: {name: shop}
 spec:
   parentRefs: [{name: edge}]
   hostnames: [www.example.com]
   rules: [{backendRefs: [{name: shop, port: 80}]}]
+---
+apiVersion: gateway.networking.k8s.io/v1
+kind: HTTPRoute
+metadata: {name: blog}
+spec:
+  parentRefs: [{name: edge}]
+  hostnames: [www.example.com]
+  rules: [{backendRefs: [{name: blog, port: 80}]}]
`,
	Transition: true,
	Check: func(pass *rules.Pass) {
		for mine, theirs := range rivals(pass, gainedClaims(pass, routeClaims), routeClaims) {
			route, other := mine.at.Object, theirs.at.Object
			if route.Namespace != other.Namespace || !slices.Equal(backendsFor(route, mine.what), backendsFor(other, mine.what)) {
				pass.Report(model.Problem{
					Message: fmt.Sprintf("`%s` and `%s` both route %s, to different backends, so one of them gets no traffic.", route.ID, other.ID, mine.what),
					At:      model.Field(mine.at), Also: []model.Subject{model.Field(theirs.at)}, Key: mine.what, Group: route.String(),
				})
			}
		}
	},
})

// routing is a claim on a host and path, with where its traffic goes.
type routing struct {
	claim
	backends []object.Node
}

func routeClaims(o *object.Object) []claim {
	var claims []claim
	for _, r := range routingsOf(o) {
		claims = append(claims, r.claim)
	}
	return claims
}

func backendsFor(o *object.Object, what string) (names []string) {
	for _, r := range routingsOf(o) {
		for _, backend := range r.backends {
			if r.what == what {
				names = append(names, backend.Str())
			}
		}
	}
	return names
}

func routingsOf(o *object.Object) []routing {
	switch {
	case o.Is("networking.k8s.io", "Ingress"):
		return ingressRoutings(o)
	case o.Is("gateway.networking.k8s.io", "HTTPRoute"):
		return httpRoutings(o)
	}
	return nil
}

func routed(host object.Node, path, pathType, entrance string, backends []object.Node) routing {
	what := fmt.Sprintf("`%s%s` on %s", host.Str(), cmp.Or(path, "/"), entrance)
	if pathType == "Exact" {
		what = "exactly " + what
	}
	return routing{claim{what, host}, backends}
}

func ingressRoutings(o *object.Object) []routing {
	class := cmp.Or(o.Get("spec", "ingressClassName").Str(), o.Annotation("kubernetes.io/ingress.class"))
	// These classes make a load balancer for each Ingress, and these annotations tell namesakes apart.
	apart := class == "alb" || strings.HasPrefix(class, "gce") || slices.ContainsFunc(o.Get("metadata", "annotations").Keys(), func(key string) bool {
		return strings.HasSuffix(key, "/canary") && o.Annotation(key) == "true" || strings.Contains(key, "router.entrypoints") || strings.Contains(key, "router.priority") || strings.Contains(key, "konghq.com/headers")
	})
	entrance := "the default class"
	if class != "" {
		entrance = fmt.Sprintf("the class `%s`", class)
	}
	var routings []routing
	for _, rule := range o.Get("spec", "rules").Items() {
		for _, path := range rule.Find("http.paths[]") {
			if host := rule.Get("host"); !apart && host.Str() != "" {
				routings = append(routings, routed(host, path.Get("path").Str(), path.Get("pathType").Str(), entrance, path.Find("backend.service.name")))
			}
		}
	}
	return routings
}

func httpRoutings(o *object.Object) []routing {
	var routings []routing
	for _, parent := range o.Root().Find("spec.parentRefs[]") {
		entrance := fmt.Sprintf("Gateway `%s`", strings.Trim(strings.Join([]string{
			cmp.Or(parent.Get("namespace").Str(), o.Namespace), parent.Get("name").Str(), parent.Get("sectionName").Str() + parent.Get("port").Scalar(),
		}, "/"), "/"))
		for _, rule := range o.Root().Find("spec.rules[]") {
			matches, backends := rule.Get("matches").Items(), rule.Find("backendRefs[].name")
			if len(matches) == 0 {
				matches = []object.Node{{}}
			}
			for _, match := range matches {
				narrowed := slices.ContainsFunc(match.Keys(), func(key string) bool { return key != "path" })
				for _, host := range o.Root().Find("spec.hostnames[]") {
					if !narrowed && len(backends) > 0 {
						routings = append(routings, routed(host, match.Get("path", "value").Str(), match.Get("path", "type").Str(), entrance, backends))
					}
				}
			}
		}
	}
	return routings
}
