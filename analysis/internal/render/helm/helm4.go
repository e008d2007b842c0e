package helm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// helm4 is Helm 4.2, which Argo CD and Flux ship.
type helm4 struct{}

func (helm4) major() int            { return 4 }
func (helm4) mergesDocuments() bool { return true }

func (helm4) takes(apiVersion string) bool {
	return apiVersion == chart.APIVersionV1 || apiVersion == chart.APIVersionV2
}

func (helm4) version() any {
	build := common.DefaultCapabilities.HelmVersion
	build.Version = "v4.2.1"
	return build
}

func (helm4) ownAPIs() []string {
	return withSharedAPIs("scheduling.k8s.io/v1alpha2", "storagemigration.k8s.io/v1beta1")
}

func (helm4) installOrder() []string {
	return slices.Concat(helm3{}.installOrder(), []string{
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
	})
}

func (helm4) coalesce(c *chart.Chart, given map[string]any) (map[string]any, error) {
	return util.CoalesceValues(c, given)
}

// asDocuments keeps the white space at the end of the output, which a block of text can hold.
func (helm4) asDocuments(output string) string {
	end := output[len(strings.TrimRightFunc(output, unicode.IsSpace)):]
	return strings.TrimRight(asHelmSplits(output), "\n") + end + "\n"
}

// spreadFrame is one step of an error, as Helm 4 spreads it over three lines.
var spreadFrame = regexp.MustCompile(`(?:^|\n)([^\s:]+:\d+(?::\d+)?)\n  (executing "[^"]*" at <(?s:.*?)>:)\n    `)

func (helm4) render(ctx context.Context, c *chart.Chart, top common.Values) (map[string]string, error) {
	top["Values"] = common.Values(object.Wrap(top["Values"]).Map())
	renderer := engine.Engine{CustomTemplateFuncs: map[string]any{"deepCopy": deepCopy}}
	outputs, err := renderer.RenderWithContext(ctx, c, top)
	if err != nil {
		text := spreadFrame.ReplaceAllString(err.Error(), " template: $1: $2 ")
		return nil, errors.New(strings.TrimSpace(strings.ReplaceAll(text, ":\ntemplate: ", ": template: ")))
	}
	return outputs, nil
}
