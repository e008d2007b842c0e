package security

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/leadline-bot/leadline/analysis/internal/discover/regofiles"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/conftest"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/engines"
)

// policySide holds the policies that one side of the change has in its files, for every cluster.
type policySide struct {
	revision model.Revision
	// configured lists the objects in the files that `policies` names.
	configured []*object.Object
	// conftest is nil without any Rego.
	conftest *admission.Policy
	// notes says which configured files were not used.
	notes []string
}

func readPolicySide(pass *rules.Pass, revision model.Revision) *policySide {
	files := revision.Tree()
	side := &policySide{revision: revision, conftest: conftest.Find(files, pass.Config.Policies)}
	for _, glob := range pass.Config.Policies {
		matched := false
		for _, file := range files.Paths() {
			if !namesPolicyFile(glob, file) {
				continue
			}
			if matched = true; regofiles.IsRego(file) {
				continue
			}
			content, err := files.ReadFile(file)
			if err == nil {
				var more []*object.Object
				more, err = object.Decode(content, object.Origin{Path: file})
				side.configured = append(side.configured, more...)
			}
			if err != nil {
				side.notes = append(side.notes, fmt.Sprintf("The policy file `%s` was not used: %v.", file, err))
			}
		}
		if !matched {
			side.notes = append(side.notes, "`"+glob+"` in `policies` matches no file of the target branch.")
		}
	}
	return side
}

func namesPolicyFile(glob, file string) bool {
	asFolder := strings.TrimSuffix(glob, "/") + "/**/*.{yaml,yml,json,rego}"
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(asFolder, file)
}

// policyLibrary holds one side's policies for one cluster.
type policyLibrary struct {
	*policySide
	inventory model.Inventory
	// changed lists this side's changed objects, among which can be policies of a remote chart.
	changed  []*object.Object
	policies func() []*admission.Policy
	// bundles renders the units that install policies from elsewhere.
	bundles func() []*unit.Rendered
	found   map[libraryQuery][]*object.Object
}

type libraryQuery struct {
	group, kind string
	remote      bool
}

func (s *policySide) library(cluster string, changed []*object.Object) *policyLibrary {
	l := &policyLibrary{
		policySide: s, inventory: s.revision.Cluster(cluster), changed: changed,
		found: map[libraryQuery][]*object.Object{},
	}
	l.bundles = sync.OnceValue(func() (bundles []*unit.Rendered) {
		for _, u := range l.inventory.Units() {
			if u.Spec != nil && slices.ContainsFunc(u.Spec.Inputs(), isPolicyBundle) {
				bundles = append(bundles, s.revision.Unit(u.ID))
			}
		}
		return bundles
	})
	l.policies = sync.OnceValue(func() []*admission.Policy {
		if s.conftest == nil {
			return engines.Find(l)
		}
		return append(engines.Find(l), s.conftest)
	})
	return l
}

// isPolicyBundle knows a remote chart or folder of policies by its name, such as kyverno-policies. To look into all
// others would fetch each of them in every review.
func isPolicyBundle(input unit.Input) bool {
	name := path.Base(input.Source.URL) + " " + input.Source.Name + " " + input.Path
	return !input.Source.Local() && !input.Values &&
		(strings.Contains(name, "policies") || strings.Contains(name, "gatekeeper-library"))
}

// Declared implements admission.Cluster.
func (l *policyLibrary) Declared(group, kind string) []*object.Object {
	return l.find(libraryQuery{group, kind, false})
}

// List implements admission.Cluster.
func (l *policyLibrary) List(group, kind string) []*object.Object {
	return l.find(libraryQuery{group, kind, true})
}

// Configured implements admission.Cluster.
func (l *policyLibrary) Configured(o *object.Object) bool { return slices.Contains(l.configured, o) }

func (l *policyLibrary) find(query libraryQuery) []*object.Object {
	found, known := l.found[query]
	if known {
		return found
	}
	if query.remote {
		found = l.inventory.List(query.kind)
	} else {
		found = l.inventory.Declared(query.kind)
		for _, bundle := range l.bundles() {
			found = append(found, bundle.Objects...)
		}
	}
	// A configured object stands for the cluster's copies of it, which can have got a namespace.
	seen := map[object.ID]bool{}
	found = slices.DeleteFunc(slices.Concat(l.configured, found, l.changed), func(o *object.Object) bool {
		if !o.Is(query.group, query.kind) || seen[o.ID] || seen[object.ID{Group: o.Group, Kind: o.Kind, Name: o.Name}] {
			return true
		}
		seen[o.ID] = true
		return false
	})
	l.found[query] = found
	return found
}

// supplied returns a policy with the objects that it wants.
func (l *policyLibrary) supplied(p *admission.Policy) *admission.Policy {
	whole := *p
	for _, want := range p.Wants {
		for _, o := range l.List(want.Group, want.Kind) {
			if want.Takes(o) && !slices.Contains(whole.Supplied, o) {
				whole.Supplied = append(whole.Supplied, o)
			}
		}
	}
	return &whole
}
