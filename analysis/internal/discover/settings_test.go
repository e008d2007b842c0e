package discover

import (
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

func TestSettingsAreJoinedForOneCluster(t *testing.T) {
	sets := func(value string) unit.Settings {
		return unit.Settings{Values: map[string][]string{"key": {value}}, Complete: true}
	}
	all := settingsByFile{
		"argo/overlays/common/cm.yaml": sets("common"),
		"argo/overlays/prod/cm.yaml":   sets("prod"),
		"argo/values-staging.yaml":     sets("staging"),
	}
	for cluster, want := range map[string]struct {
		values   []string
		complete bool
	}{
		"prod":    {[]string{"common", "prod"}, true},
		"staging": {[]string{"common", "staging"}, true},
		"dev":     {[]string{"common", "prod", "staging"}, false},
	} {
		if got := all.of(cluster); !slices.Equal(got.Values["key"], want.values) || got.Complete != want.complete {
			t.Errorf("%s: got %+v, want %+v", cluster, got, want)
		}
	}
}
