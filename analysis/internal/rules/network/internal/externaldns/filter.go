// Package externaldns says which host names the external-dns instances of a cluster publish.
package externaldns

import (
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Normal returns a name in the form in which external-dns compares it.
func Normal(name string) string {
	name = strings.TrimSuffix(strings.TrimSpace(name), ".")
	if object.HasPlaceholder(name) {
		return name
	}
	return strings.ToLower(name)
}

// Under reports whether a host lies in a domain. A domain with a leading dot holds only its subdomains.
func Under(host, domain string) bool {
	host, domain = Normal(host), Normal(domain)
	return host == domain || strings.HasSuffix(host, "."+strings.TrimPrefix(domain, "."))
}

func unknown(text string) bool {
	return object.HasPlaceholder(text) || strings.Contains(text, "$(") || strings.Contains(text, "{{")
}

// knownDomain returns the labels of a name that come after its last unknown part.
func knownDomain(name string) string {
	if !unknown(name) {
		return name
	}
	_, domain, _ := strings.Cut(name[strings.LastIndexAny(name, "})]>")+1:], ".")
	return domain
}

// Filter lists the settings that choose an instance's domains: its regular expression, or else its domains.
func (i *Instance) Filter() []Setting {
	if expressions := i.settings[regexFlag]; len(expressions) > 0 {
		return expressions[len(expressions)-1:]
	}
	if len(i.settings[regexExclusionFlag]) > 0 {
		return nil
	}
	return i.settings[domainFlag]
}

// UsesRegex reports whether the filter is a regular expression, which overrides the lists of domains.
func (i *Instance) UsesRegex() bool { return len(i.settings[regexFlag]) > 0 }

// Covers says whether a name passes the instance's filter. A name that the instance excludes counts as covered,
// because leaving it out is deliberate.
func (i *Instance) Covers(name string) selector.Answer {
	answer := max(selector.If(len(i.Filter()) == 0), i.leastAnswer())
	for _, setting := range slices.Concat(i.Filter(), i.settings[excludeFlag], i.settings[regexExclusionFlag]) {
		answer = max(answer, setting.matches(name))
	}
	return answer
}

// leastAnswer is Maybe if settings that git does not show could let a host in, and otherwise No.
func (i *Instance) leastAnswer() selector.Answer { return min(selector.If(i.partial), selector.Maybe) }

func (s Setting) matches(name string) selector.Answer {
	if s.flag == regexFlag || s.flag == regexExclusionFlag {
		expression, err := regexp.Compile(s.Value)
		if err != nil || unknown(s.Value) || unknown(name) {
			return selector.Maybe
		}
		return selector.If(expression.MatchString(Normal(name)))
	}
	if Under(name, s.Value) {
		return selector.Yes
	}
	couldBeUnder := unknown(name) && Under(s.Value, knownDomain(name))
	return min(selector.Maybe, selector.If(unknown(s.Value) || couldBeUnder || knownDomain(name) == ""))
}
