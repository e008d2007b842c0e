package helmfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
)

// description is the spec of an owner: a release with nothing left to fill in.
type description struct {
	Name string `json:"name"`
	// Uninstalled is set for a release that helmfile is told to remove. Nothing else about it matters.
	Uninstalled bool `json:",omitempty"`
	// Context is the release's kubeContext, if that is not the one of its helmfile.
	Context string `json:",omitempty"`
	// Chart and Version are as they are written, and Origin is what they mean.
	Chart       string        `json:"chart,omitempty"`
	Version     string        `json:"version,omitempty"`
	Origin      chartOrigin   `json:",omitzero"`
	Values      []helm.Values `json:",omitempty"`
	KubeVersion string        `json:",omitempty"`
	APIVersions []string      `json:",omitempty"`

	Force, SkipCRDs, SkipSchemaValidation, TakeOwnership bool `json:",omitempty"`
	// Incomplete says which of its values git does not show.
	Incomplete string     `json:",omitempty"`
	Notes      []string   `json:",omitempty"`
	Stop       *unit.Stop `json:",omitempty"`
	// IfMissing takes the place of a stop at a missing file, which a hook may write.
	IfMissing *unit.Stop `json:",omitempty"`
}

func (s *scope) describe(st *state, r release) description {
	d := description{Name: r.Name, Uninstalled: r.Installed != nil && !*r.Installed}
	if r.KubeContext != cmp.Or(st.env.KubeContext, st.Defaults.KubeContext) && st.KubeContext == "" {
		d.Context = r.KubeContext
	}
	if d.Uninstalled {
		return d
	}
	d.Chart, d.Version, d.APIVersions = shown(r.Chart), r.Version, joined(st.APIVersions, r.APIVersions, false)
	if version := cmp.Or(r.KubeVersion, st.KubeVersion); version != unknownVersion && !object.HasPlaceholder(version) {
		d.KubeVersion = version
	}
	d.Force, d.SkipCRDs = isSet(cmp.Or(r.Force, st.Defaults.Force)), isSet(st.Defaults.SkipCRDs)
	d.SkipSchemaValidation = isSet(cmp.Or(r.SkipSchemaValidation, st.Defaults.SkipSchemaValidation))
	d.TakeOwnership = isSet(cmp.Or(r.TakeOwnership, st.Defaults.TakeOwnership))
	if isSet(cmp.Or(r.ReuseValues, st.Defaults.ReuseValues)) {
		s.assume(unit.StandIn{Reason: "`reuseValues` keeps values that only the cluster has", LacksValues: true})
	}
	d.IfMissing = s.withoutSharedHooks(st, r)
	var chartErr, valuesErr error
	d.Origin, chartErr = s.originOf(st, r)
	d.Values, valuesErr = s.valuesOf(st, r)
	// A hook comes first, since it can make the chart or the file that is missing.
	if err := cmp.Or(s.checkHooks(r.Hooks), checkKeys(r.Rest, releaseKeys, r.at.file),
		r.unmet, valuesErr, chartErr, checkSupport(st, r)); err != nil {
		if d.Stop = unit.StopFor(err); d.Stop.Missing != "" {
			d.Stop = cmp.Or(d.IfMissing, d.Stop)
		}
	} else if stop := helm.CheckName(r.Name); stop != nil {
		d.Stop = r.at.blame(stop)
	}
	d.Incomplete, d.Notes = s.lack(), s.notes
	return d
}

// renderFlag matches the flags of Helm that change what it renders.
var renderFlag = regexp.MustCompile(`(?:^|\s)(--set[\w-]*|--values|-f|--post-renderer|--no-hooks)(?:[=\s]|$)`)

func checkSupport(st *state, r release) error {
	for _, key := range unsupportedKeys {
		if node := r.Rest[key]; len(node.Content) > 0 || (node.Value != "" && node.Tag != "!!null") {
			return r.at.skipped("leadline does not follow `%s`", key)
		}
	}
	if st.Defaults.PostRenderer != "" {
		return r.at.skipped("leadline does not follow the `postRenderer` of `helmDefaults`")
	}
	flags := strings.Join(slices.Concat(st.Defaults.Args, st.Defaults.SyncArgs), " ")
	if match := renderFlag.FindStringSubmatch(flags); match != nil {
		return r.at.skipped("leadline does not follow the flag `%s` in `helmDefaults`", match[1])
	}
	return nil
}
