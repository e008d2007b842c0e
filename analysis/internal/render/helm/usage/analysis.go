package usage

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

const (
	// maxSteps bounds the work. Past it, every value counts as read.
	maxSteps = 2_000_000
	// stepsPerCall is what a call with a new dot costs.
	stepsPerCall = 50
	// maxRounds is how often the templates are run while they keep adding to their maps.
	maxRounds = 3
	// maxNesting is how often a helper is followed into itself.
	maxNesting = 2
)

// runningTemplate stands for .Template.Name, which charts use only to build the names of other templates.
const runningTemplate = "(this template)"

type analysis struct {
	heap
	values *cell
	// named holds the defines and the template files.
	named   map[string]body
	entries []entryPoint
	code    []string

	calls map[callKey]*callResult
	// active counts the calls in progress, by name.
	active map[string]int
	// tplContexts is what tpl was given as its dot.
	tplContexts set
	references  map[site]*cell
	watch
}

// source is a parsed file.
type source struct {
	*syntax.File
	path    string
	watched []int
}

func (s *source) place(position parse.Pos) Place { return Place{s.path, s.Line(position)} }

type site struct {
	source   *source
	position parse.Pos
}

type body struct {
	source *source
	list   *parse.ListNode
}

// entryPoint is a template that Helm runs.
type entryPoint struct {
	name    string
	context set
}

// callKey identifies the calls of one template with one dot.
type callKey struct{ name, dot string }

// callResult is what a call prints.
type callResult struct {
	id      int
	printed set
	done    bool
	// includedBy is the watched line for which it ran last.
	includedBy *Place
}

func newAnalysis(chart *Chart) *analysis {
	a := &analysis{
		heap:       heap{interned: map[string]*cell{}},
		named:      map[string]body{},
		calls:      map[callKey]*callResult{},
		active:     map[string]int{},
		references: map[site]*cell{},
		watch:      watch{positions: map[string]int{}},
	}
	a.unknown = a.text(gap)
	a.values = a.add(cell{key: &Key{}, below: map[string]*cell{}})
	a.addChart(chart, a.values)
	return a
}

// addChart parses a chart's templates and returns their dot. Its defines win over those of its dependencies.
func (a *analysis) addChart(chart *Chart, values *cell) set {
	subcharts := map[string]set{}
	for _, dependency := range chart.Dependencies {
		subcharts[dependency.Name] = a.addChart(dependency, a.child(values, dependency.Name))
	}
	context := set{a.add(cell{isContext: true, fields: map[string]set{
		"Values":    {values},
		"Subcharts": {a.add(cell{fields: subcharts})},
		"Template": {a.add(cell{fields: map[string]set{
			"BasePath": a.text(chart.BasePath),
			"Name":     a.text(runningTemplate),
		}})},
	}})}
	// Helm goes through the files from last to first.
	for _, template := range slices.Backward(chart.Templates) {
		file, err := syntax.Parse(template.Text)
		if err != nil {
			values.key.Whole = true
			continue
		}
		parsed := &source{File: file, path: template.File, watched: template.Watched}
		a.named[template.Name] = body{parsed, file.Body}
		for name, list := range file.Defines {
			a.named[name] = body{parsed, list}
		}
		if !strings.HasPrefix(path.Base(template.Name), "_") {
			a.entries = append(a.entries, entryPoint{template.Name, context})
		}
	}
	a.code = append(a.code, chart.Code...)
	return context
}

func (a *analysis) run() {
	for range maxRounds {
		a.grew = false
		for _, known := range a.calls {
			known.done = false
		}
		for _, entry := range a.entries {
			a.use(a.call(entry.name, entry.context))
		}
		a.runCode()
		if !a.grew {
			break
		}
	}
	if a.steps > maxSteps {
		a.values.key.Whole = true
	}
}

var valuesInCode = regexp.MustCompile(`\.Values((?:\.\w+)*)`)

// runCode runs every text that tpl could be given, with every dot that it was given.
func (a *analysis) runCode() {
	for i := 0; i < len(a.code); i++ {
		file, err := syntax.Parse(a.code[i])
		for _, context := range a.tplContexts {
			if err == nil {
				a.use(a.runBody(body{&source{File: file}, file.Body}, set{context}, 0))
				continue
			}
			// It may be a part of a template that spans several values.
			for _, match := range valuesInCode.FindAllStringSubmatch(a.code[i], -1) {
				a.use(a.chain(set{context}, strings.Split("Values"+match[1], ".")))
			}
		}
	}
}

// IsCode reports whether a text could read values if tpl ran it.
func IsCode(text string) bool {
	return strings.Contains(text, "{{") &&
		(strings.Contains(text, "Values") || strings.Contains(text, "include") || strings.Contains(text, "template"))
}

// include calls every template that a name can stand for.
func (a *analysis) include(name, dot set) set {
	a.use(name)
	var printed set
	for _, pattern := range name.patterns() {
		names := []string{pattern}
		if strings.Trim(pattern, gap) == "" {
			// Any template could be meant, and could do anything with its dot.
			a.use(dot)
		} else if strings.Contains(pattern, gap) {
			quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, gap))
			matcher := regexp.MustCompile("^" + strings.ReplaceAll(quoted, gap, ".*") + "$")
			a.steps += len(a.named)
			names = slices.DeleteFunc(slices.Sorted(maps.Keys(a.named)), func(name string) bool {
				return !matcher.MatchString(name)
			})
		}
		for _, name := range names {
			printed = append(printed, a.call(name, dot)...)
		}
	}
	return a.orUnknown(printed)
}

func (a *analysis) call(name string, dot set) set {
	called, exists := a.named[name]
	if !exists {
		return nil
	}
	if a.active[name] >= maxNesting {
		a.useBesideContext(dot)
		return nil
	}
	identity := callKey{name, signature(dot)}
	known := a.calls[identity]
	if known == nil {
		a.steps += stepsPerCall
		known = &callResult{id: len(a.calls) + 1}
		a.calls[identity] = known
	}
	if known.done && (a.includedBy == nil || a.includedBy == known.includedBy) {
		return known.printed
	}
	a.active[name]++
	seen := a.hits
	known.includedBy = a.includedBy
	known.printed = a.runBody(called, dot, known.id)
	// A watched line has other conditions above it at each call.
	known.done = a.hits == seen || a.includedBy != nil
	a.active[name]--
	return known.printed
}
