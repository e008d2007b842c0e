package helm

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// maxReason is the length at which a chart's own message is cut.
const maxReason = 600

var (
	// helmsFrame starts the errors that Helm rewords: those of parsing, and those of fail and required.
	helmsFrame = regexp.MustCompile(`(?s)^(parse|execution) error (?:at|in) \((.*?)(?::(\d+))?(?::\d+)?\): (.*)`)
	goFrame    = regexp.MustCompile(`template: ([^\s:]+):(\d+)(?::\d+)?: (?:executing "[^"]*" at <(.*?)>: )?`)
	// tplText is the text given to tpl, which Helm quotes whole.
	tplText    = regexp.MustCompile(`(error during tpl function execution for|cannot parse template) "(?:[^"\\]|\\.)*"`)
	valuesPath = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
	startedAt  = regexp.MustCompile(`started at \S+:(\d+)$`)
)

// frame is a line of a template, in the chain of includes that failed.
type frame struct {
	template string
	line     int
	// code is the expression that was running, if Helm names it.
	code string
}

// runFailure is the stop of templates that did parse, and failed as they ran.
type runFailure struct {
	*unit.Stop
	// frames leads from the outermost template inwards. For a chart that stops on purpose, it has only that one.
	frames  []frame
	message string
}

func (f *runFailure) Unwrap() error { return f.Stop }

// templateStop turns an error of Helm's engine into a stop at the innermost line that the repository holds.
func (r *render) templateStop(err error) error {
	text := tplText.ReplaceAllString(err.Error(), "$1 a value")
	stop := unit.Failed("%s", text)
	var frames []frame
	var code string
	if match := helmsFrame.FindStringSubmatch(text); match != nil {
		line, _ := strconv.Atoi(match[3])
		frames, text = []frame{{template: match[2], line: line}}, strings.TrimSpace(match[4])
		stop.NeedsValues = match[1] == "execution"
		if started := startedAt.FindStringSubmatch(text); started != nil && !stop.NeedsValues {
			frames[0].line, _ = strconv.Atoi(started[1])
			text = strings.TrimSpace(strings.TrimSuffix(text, started[0]))
		}
		if stop.NeedsValues {
			code = r.lineRequiring(text, frames[0])
		}
	} else {
		frames, code, text = goFrames(text)
	}
	frames = slices.DeleteFunc(frames, func(f frame) bool { return r.templates[f.template].file == nil })
	if len(frames) == 0 {
		return stop
	}
	if match := valuesPath.FindStringSubmatch(code); match != nil {
		stop.ValuesKey = valuesPrefix(r.templates[frames[0].template].chart).Child(strings.Split(match[1][1:], ".")...)
	}
	r.locate(stop, frames, text)
	if strings.HasPrefix(err.Error(), "parse error") {
		return stop
	}
	return &runFailure{Stop: stop, frames: frames, message: text}
}

// goFrames takes an error of text/template apart, into its frames, the code that failed and what went wrong.
func goFrames(text string) (frames []frame, code, message string) {
	message = text
	for _, span := range goFrame.FindAllStringSubmatchIndex(text, -1) {
		line, _ := strconv.Atoi(text[span[4]:span[5]])
		if span[6] >= 0 {
			code = text[span[6]:span[7]]
		}
		frames, message = append(frames, frame{text[span[2]:span[3]], line, code}), text[span[1]:]
	}
	if code != "" {
		message = "at `" + code + "`: " + message
	}
	return frames, code, message
}

// locate points a stop at the innermost frame in the tree under review, or else at the innermost of all.
func (r *render) locate(stop *unit.Stop, frames []frame, message string) {
	at := frames[len(frames)-1]
	for _, f := range frames {
		if r.loader.folderOf(r.templates[f.template].chart).local {
			at = f
		}
	}
	t := r.templates[at.template]
	f := r.loader.folderOf(t.chart)
	name := at.template
	if f.local {
		name = f.path(t.file.Name)
		stop.File, stop.Line = name, at.line
	}
	stop.Reason = name + ":" + strconv.Itoa(at.line) + ": " + message
}

// lineRequiring returns the template line whose call of required gave a message.
// It has to search, since Helm names only the outermost template.
func (r *render) lineRequiring(message string, outermost frame) string {
	lines := strings.Split(r.templates[outermost.template].text, "\n")
	if at := outermost.line - 1; at >= 0 && at < len(lines) && strings.Contains(lines[at], "required") {
		return strings.ReplaceAll(lines[at], message, "")
	}
	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		for line := range strings.Lines(r.templates[name].text) {
			if strings.Contains(line, "required") && strings.Contains(line, `"`+message+`"`) {
				return strings.ReplaceAll(line, message, "")
			}
		}
	}
	return ""
}

// valuesPrefix leads from a release's values to those of one of its charts.
func valuesPrefix(c *chart.Chart) object.Path {
	if c.IsRoot() {
		return nil
	}
	return valuesPrefix(c.Parent()).Child(c.Name())
}

// explain makes the final stop. A failure that unknown values may have caused counts as skipped.
func (r *render) explain(err error) *unit.Stop {
	stop := unit.StopFor(err)
	ranTemplates := r.capabilities != nil
	switch {
	case stop.Status != unit.StatusFailed || !ranTemplates:
	case r.release.Incomplete != "" && !r.release.Lenient && r.parses(stop):
		stop.Status, stop.Reason = unit.StatusSkipped, r.release.Incomplete+"; without those values, "+stop.Reason
	case r.seesCluster() && r.restsOn(err, "lookup"):
		// A chart that nothing installs leaves it to its users to provide that, as it does a value.
		stop.Status, stop.NeedsValues = unit.StatusSkipped, stop.NeedsValues || r.release.Runner == unit.AnyRunner
		stop.Reason = "the chart needs what `lookup` finds in the cluster: " + stop.Reason
	case r.placeholderAtFault(stop):
		stop.Status, stop.Remedy = unit.StatusSkipped, unit.SetVariable
		stop.Reason = "the chart needs a value that is filled in outside git: " + stop.Reason
	}
	if len(stop.Reason) > maxReason {
		// The cut is between words, since half of a secret would not be recognised and redacted.
		stop.Reason = stop.Reason[:max(strings.LastIndexAny(stop.Reason[:maxReason], " \n"), 0)] + " …"
	}
	return stop
}

// seesCluster reports whether lookup can have an answer, which it never has under `helm template`.
func (r *render) seesCluster() bool {
	return r.release.Runner == unit.Controller || (r.release.Runner == unit.AnyRunner && !r.release.NoCluster)
}

// parses reports whether the template that a stop points at is free of syntax errors, which no value could mend.
func (r *render) parses(stop *unit.Stop) bool {
	for _, t := range r.templates {
		if r.loader.folderOf(t.chart).path(t.file.Name) == stop.File {
			_, err := syntax.Parse(t.text)
			return err == nil
		}
	}
	return true
}

// placeholderAtFault reports whether the release stops otherwise, or not at all, without its unknown values.
// A chart that stops on purpose may have refused one of them, so that counts too if its message names the key.
func (r *render) placeholderAtFault(stop *unit.Stop) bool {
	given := Merge(r.release.Layers)
	unknown := dropPlaceholders(given, "")
	if len(unknown) == 0 {
		return false
	}
	named := func(key string) bool { return strings.Contains(strings.ToLower(stop.Reason), strings.ToLower(key)) }
	if stop.NeedsValues && slices.ContainsFunc(unknown, named) {
		return true
	}
	err := r.tryWith(given)
	if err == nil || !unit.StopFor(err).NeedsValues || !unsetMap.MatchString(stop.Reason) || len(unknown) > maxTries {
		return err == nil || err.Error() != stop.Reason
	}
	// The chart insists on one of them, which hides whether another one leads it to the map that is not set.
	return slices.ContainsFunc(unknown, func(key string) bool {
		values := Merge(r.release.Layers)
		dropPlaceholders(values, key)
		err := r.tryWith(values)
		return err == nil || (err.Error() != stop.Reason && !unit.StopFor(err).NeedsValues)
	})
}

// maxTries bounds the unknown values that are left out one by one.
const maxTries = 20

var unsetMap = regexp.MustCompile("at `\\$?\\.Values[.\\w]+`: nil pointer")

// tryWith renders the release with other values.
func (r *render) tryWith(values map[string]any) error {
	without := newRender(r.env, r.release)
	encoded, err := json.Marshal(values)
	without.release.Layers = []unit.Layer{{Values: encoded}}
	if err == nil {
		_, err = without.objects()
	}
	return err
}

// dropPlaceholders removes the keys whose value is unknown, or is a list of unknown text, and returns their names.
// With only, it leaves those of any other name.
func dropPlaceholders(values map[string]any, only string) []string {
	var dropped []string
	isUnknown := func(node object.Node) bool { return !node.Known() }
	object.Wrap(values).Walk(func(node object.Node) bool {
		for key, field := range node.Fields() {
			if (only == "" || key == only) && (isUnknown(field) || slices.ContainsFunc(field.Items(), isUnknown)) {
				delete(node.Map(), key)
				dropped = append(dropped, key)
			}
		}
		return true
	})
	return dropped
}
