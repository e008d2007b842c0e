package network

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network/internal/externaldns"
	"github.com/leadline-bot/leadline/config/spelling"
)

// asWritten traces the arguments that a chart makes of its domainFilters back to that list.
func asWritten(renderer *whatif.Renderer, head model.Revision, filter []externaldns.Setting) []externaldns.Setting {
	filter = slices.Clone(filter)
	for i, setting := range filter {
		for _, release := range renderer.Releases(head, head.Unit(setting.At.Unit)) {
			for _, pattern := range []string{"domainFilters[]", "external-dns.domainFilters[]"} {
				for _, item := range release.Values().Find(pattern) {
					if item.Str() == setting.Value {
						filter[i].At, filter[i].Prefix = release.SubjectOf(item), ""
					}
				}
			}
		}
	}
	return filter
}

// filterFixes corrects a typo in the filter or in the host, whichever has it, or else adds the host's domain.
func filterFixes(filter []externaldns.Setting, host externaldns.Host, before dnsSetup, idle bool) []model.Fix {
	labels := strings.Split(host.Name, ".")
	for _, setting := range filter {
		tail := strings.Join(labels[max(0, len(labels)-1-strings.Count(setting.Value, ".")):], ".")
		switch typo := spelling.Nearest(tail, []string{setting.Value}) != ""; {
		case setting.Value == "."+host.Name:
			return model.FixBy("Let the filter cover the domain itself", model.Edit{
				Op: model.Replace, At: setting.At, Old: setting.Value, New: host.Name,
			})
		case typo && before.covered(host):
			return model.FixBy("Correct the filter", model.Edit{
				Op: model.Replace, At: setting.At, Old: setting.Value, New: tail,
			})
		case typo && !idle:
			return model.FixBy("Correct the host name", model.Edit{
				Op: model.Replace, At: host.At, Old: tail, New: setting.Value,
			})
		}
	}
	domain := strings.Join(labels[min(1, max(0, len(labels)-2)):], ".")
	for _, was := range before.instances {
		for _, setting := range was.Filter() {
			if externaldns.Under(host.Name, setting.Value) {
				domain = setting.Value
			}
		}
	}
	last := filter[len(filter)-1]
	list := last.At
	if len(list.Field) == 0 || !list.Field[len(list.Field)-1].Item {
		return nil
	}
	list.Field = list.Field[:len(list.Field)-1]
	return model.FixBy("Add the domain to the filter", model.Edit{
		Op: model.Append, At: list, Value: last.Prefix + domain,
	})
}

func (d dnsSetup) covered(host externaldns.Host) bool {
	return slices.ContainsFunc(d.instances, func(i *externaldns.Instance) bool {
		return i.Covers(host.Name) == selector.Yes
	})
}
