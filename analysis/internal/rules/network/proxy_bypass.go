package network

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

var _ = Family.Add(&rules.Rule{
	ID:       "proxy-bypass",
	Severity: model.Warning,
	Summary:  "A proxy is set, and `NO_PROXY` loses or lacks the cluster's own names.",
	Why: "Calls to other Services then go to a proxy that cannot resolve them. A trailing dot counts: Flux's controllers call each " +
		"other at names that end in `.svc.cluster.local.`, which `.cluster.local` does not match, and stop reconciling. " +
		"With only an HTTPS proxy, plain HTTP calls are safe, and the finding is a note.",
	Remedy: "List `.svc`, `.cluster.local` and `.cluster.local.` in `NO_PROXY`.",
	Example: `
-- shop/api.yaml --
 apiVersion: v1
 kind: Pod
 metadata: {name: api}
 spec:
   containers:
     - name: api
       image: api:1.4
       env:
         - {name: HTTP_PROXY, value: "http://proxy.example.com:3128"}
-        - {name: NO_PROXY, value: "localhost,.svc,.cluster.local"}
+        - {name: NO_PROXY, value: "localhost"}
`,
	Fixes:      true,
	Transition: true,
	Requires:   []rules.Requirement{whatif.Charts, whatif.Values},
	Check: func(pass *rules.Pass) {
		for _, pair := range proxyChanges(pass) {
			if problem, found := pair.problem(); found {
				pass.Report(problem)
			}
		}
	},
})

// call is a name in the cluster, with the entries of NO_PROXY that would spare it the proxy.
type call struct{ host, entry string }

var (
	shortCall = call{"service.namespace.svc", ".svc"}
	fullCall  = call{"service.namespace.svc.cluster.local", ".cluster.local"}
	fluxCall  = call{"source-controller.flux-system.svc.cluster.local.", ".cluster.local."}
)

// proxied reports whether Go's HTTP client, which most controllers use, sends a call to the proxy.
func (s proxySettings) proxied(c call) bool {
	if !s.http.set && !s.https.set || s.bypassUnknown() {
		return false
	}
	settings := httpproxy.Config{HTTPProxy: "proxy", NoProxy: s.bypass.value}
	proxy, _ := settings.ProxyFunc()(&url.URL{Scheme: "http", Host: c.host})
	return proxy != nil
}

// bypassUnknown reports whether a part of the list that git does not show could hold the cluster's names.
func (s proxySettings) bypassUnknown() bool {
	return !s.bypass.set && s.open || slices.ContainsFunc(s.entries(), func(entry string) bool {
		return object.HasPlaceholder(entry) || strings.Contains(entry, "$(") || strings.Contains(entry, "{{")
	})
}

func (s proxySettings) entries() []string {
	return strings.FieldsFunc(s.bypass.value, func(r rune) bool { return r == ',' || r == ' ' })
}

// needs lists the calls that a program is known to make and that go to the proxy, or the usual ones if it spares none.
func (s proxySettings) needs() []call {
	calls := slices.Clone(s.calls)
	if s.flux && len(calls) == 0 {
		calls = append(calls, fluxCall)
	}
	if s.proxied(shortCall) && s.proxied(fullCall) {
		calls = append(calls, fullCall, shortCall)
	}
	return slices.DeleteFunc(calls, func(c call) bool { return !s.proxied(c) })
}

// spares lists a call for each entry that names something in the cluster.
func (s proxySettings) spares() []call {
	var calls []call
	for _, entry := range s.entries() {
		host := strings.TrimPrefix(entry, "*")
		for _, c := range []call{shortCall, fullCall, {fullCall.host + ".", ""}} {
			if strings.HasSuffix(c.host, "."+strings.TrimPrefix(host, ".")) || entry == "*" {
				calls = append(calls, call{c.host, cmp.Or(c.entry, fluxCall.entry)})
			}
		}
		if serviceName.FindString(host) == host {
			if strings.HasPrefix(host, ".") {
				host = "service" + host
			}
			calls = append(calls, call{host, entry})
		}
	}
	return calls
}

// proxyPair is one program's settings at base and at head.
type proxyPair struct{ before, after proxySettings }

// broken lists the calls that go to the proxy at head, and did not or not as gravely at base.
func (p proxyPair) broken() []call {
	calls := p.after.needs()
	if p.before.http.set || p.before.https.set {
		calls = append(calls, p.before.spares()...)
	}
	graver := p.after.http.set && !p.before.http.set
	return slices.DeleteFunc(calls, func(c call) bool {
		old := p.before.proxied(c) && (!slices.Contains(p.after.calls, c) || slices.Contains(p.before.calls, c))
		return !p.after.proxied(c) || old && !graver
	})
}

func (p proxyPair) problem() (model.Problem, bool) {
	s, calls := p.after, p.broken()
	if len(calls) == 0 {
		return model.Problem{}, false
	}
	proxy := s.proxy()
	problem := model.Problem{At: proxy.item(), Key: s.key}
	lack := "no `NO_PROXY`"
	if s.bypass.set {
		problem.At, problem.Also = s.bypass.at, []model.Subject{proxy.item()}
		lack = fmt.Sprintf("its `%s` does not cover `%s`", s.bypass.name, calls[0].entry)
	}
	outcome := fmt.Sprintf("Calls to names such as `%s` will go to the proxy, which cannot reach them.", calls[0].host)
	switch {
	case !s.http.set:
		problem.Severity, outcome = model.Note, "HTTPS calls to Services will go to the proxy, while plain HTTP calls are not touched."
	case s.flux && strings.HasSuffix(calls[0].host, ".") && slices.Contains(s.needs(), calls[0]):
		problem.Severity = model.Error
		outcome = fmt.Sprintf("Flux's controllers call each other at names that end in a dot, such as `%s`, so those calls will go to the proxy and fail.", calls[0].host)
	}
	problem.Message = fmt.Sprintf("%s has `%s` set, and %s. %s", s.holder, proxy.name, lack, outcome)
	problem.Fixes = s.fixes(calls)
	return problem, true
}

func (s proxySettings) fixes(calls []call) []model.Fix {
	const title = "Keep the cluster's names off the proxy"
	var entries []string
	for _, c := range calls {
		entries = append(entries, c.entry)
	}
	added := strings.Join(distinct(entries), ",")
	switch {
	case s.bypass.set && s.bypass.value != "":
		return model.FixBy(title, model.Edit{Op: model.Replace, At: s.bypass.at, Old: s.bypass.value, New: strings.TrimRight(s.bypass.value, ", ") + "," + added})
	case s.bypass.set:
		return model.FixBy(title, model.Edit{Op: model.Set, At: s.bypass.at, Value: added})
	}
	proxy := s.proxy()
	name := strings.NewReplacer("HTTPS", "NO", "HTTP", "NO", "https", "no", "http", "no").Replace(proxy.name)
	at := proxy.item()
	last := at.Field[len(at.Field)-1]
	if at.Field = at.Field[:len(at.Field)-1]; last.Item {
		return model.FixBy(title, model.Edit{Op: model.Append, At: at, Value: map[string]any{"name": name, "value": added}})
	}
	at.Field = at.Field.Child(name)
	return model.FixBy(title, model.Edit{Op: model.Set, At: at, Value: added})
}
