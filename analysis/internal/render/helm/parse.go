package helm

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// Parse asks whether a template of the tree under review parses. It needs no chart and runs nothing.
type Parse struct {
	Path string
	// AnyFunction is for the templates of other tools, whose functions are not Helm's.
	AnyFunction bool `json:",omitempty"`
}

// Inputs implements unit.Spec.
func (s Parse) Inputs() []unit.Input { return []unit.Input{{Path: s.Path}} }

var lineInParseError = regexp.MustCompile(`(?s)^(?:parse error at \(.*?:(\d+)\)|template: .*?:(\d+)): (.*)`)

// Render implements unit.Spec.
func (s Parse) Render(env unit.Env) *unit.Result {
	files, err := env.Open(unit.Source{})
	if err != nil {
		return unit.Stopped(err)
	}
	content, err := files.ReadFile(s.Path)
	if err != nil {
		return unit.Stopped(err)
	}
	if s.AnyFunction {
		_, err = syntax.Parse(string(tree.Text(content)))
	} else {
		// Helm parses a file whose name starts with an underscore, and does not run it.
		// Helm 4 has all the functions of Helm 3, and nothing shows which of them will get the file.
		partial := &common.File{Name: "templates/_parsed", Data: tree.Text(content)}
		alone := &chart.Chart{Metadata: &chart.Metadata{Name: "alone"}, Templates: []*common.File{partial}}
		_, err = helm4{}.render(env.Context(), alone, common.Values{"Values": map[string]any{}})
	}
	if err == nil {
		return &unit.Result{}
	}
	fault := &object.DecodeError{Line: 1, Err: err}
	if match := lineInParseError.FindStringSubmatch(err.Error()); match != nil {
		line, text := match[1]+match[2], match[3]
		if started := startedAt.FindStringSubmatch(text); started != nil {
			line, text = started[1], strings.TrimSuffix(text, started[0])
		}
		fault.Line, _ = strconv.Atoi(line) // the pattern admits only digits
		fault.Err = errors.New(strings.TrimSpace(text))
	}
	return &unit.Result{Stop: unit.StopInFile(unit.Source{}, s.Path, fault)}
}
