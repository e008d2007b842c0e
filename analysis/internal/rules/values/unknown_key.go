package values

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/whatif"
)

var _ = Family.Add(&rules.Rule{
	ID:       "values-unknown-key",
	Severity: model.Warning,
	Summary:  "A Helm value is set under a key that the chart never reads.",
	Why: "Helm accepts any key. One that is misspelt, at the wrong level or left behind by an upgrade of the chart " +
		"is ignored without a word, and the default applies. A key counts as read if any template could read it " +
		"under any values; before one is reported, the release is rendered without it to see that nothing changes.",
	Remedy: "Rename or move the key, or delete it. A key that a chart's own `values.yaml` has " +
		"and no template uses is only a note.",
	Example: exampleChart + `
-- chart/values-prod.yaml --
+replicacount: 3
 service:
   type: NodePort
`,
	Fixes:    true,
	YieldsTo: []string{"values-undefined"},
	Requires: []rules.Requirement{whatif.Charts, whatif.Values},
	Check:    checkUnknownKeys,
})

func checkUnknownKeys(pass *rules.Pass) {
	renderer := whatif.New(pass)
	reportLooseFields(pass, renderer)
	others, ignored := newOtherReaders(renderer), ignoredKeys{}
	for _, pair := range checkable(renderer) {
		keys := slices.DeleteFunc(newUnreadKeys(pair), func(s unreadKey) bool {
			return s.nested() != nil || s.holdsAnchor() || others.forAnotherChart(s) || others.handedDown(s) ||
				(pair.Before == nil && s.oldDefault(pass.Base))
		})
		guessers := map[string]*guesser{}
		for _, s := range ignored.confirmed(keys) {
			if guessers[s.location()] == nil || s.isParameter() {
				guessers[s.location()] = newGuesser(s.release.Describe(), pair.Before.Describe(), s.values)
			}
			meant := guessers[s.location()].guess(s.Node)
			// An empty value loses nothing, and a generator's file has keys of its own.
			if meant.misspelt || (!isBlank(s.Node) && !others.alsoData(s.valueSet)) {
				pass.Report(s.unknown(meant, pair.Before.Has(s.Path())))
			}
		}
	}
}

func (s unreadKey) unknown(meant guess, wasRead bool) model.Problem {
	key := s.Path()
	verb := "never reads"
	if wasRead {
		verb = "no longer reads"
	}
	problem := model.Problem{
		At: s.keySubject(key),
		Message: fmt.Sprintf("Chart %s %s %s, so the value does not reach the cluster.",
			chartName(s.release), verb, quoted(key)),
	}
	// A default that nothing reads is only clutter, unless it was meant for something that is there.
	_, forDependency := s.release.Describe().Inherited[key[0].Key]
	misplaced := meant.sure && !wasRead && s.release.Defaults().At(parentOf(meant.keys[0])).Written()
	if s.areDefaults() && !forDependency && !meant.misspelt && !misplaced {
		problem.Severity = model.Note
		meant.sure = meant.sure && (wasRead || meant.parts != nil)
	}
	problem = s.withGuess(problem, meant)
	if wasRead && s.release.Source.Local() && s.liesOutside() {
		problem.Message += fmt.Sprintf(" %s sets it from outside this repository, and gets the default instead. "+
			"Read both keys until it has moved.", s.release.Unit.Name())
	}
	return problem
}

// withGuess adds the guess to the message, and a fix if the guess is sure.
func (s unreadKey) withGuess(problem model.Problem, meant guess) model.Problem {
	switch {
	case meant.parts != nil:
		problem.Message += " It reads " + joined(meant.keys[:min(len(meant.keys), maxNamed)], "and") + "."
	case meant.sure:
		problem.Message += " It reads " + quoted(meant.keys[0]) + "."
	case meant.keys != nil:
		problem.Message += " The nearest key that it reads is " + joined(meant.keys, "or") + "."
	}
	if meant.sure {
		problem.Fixes = s.moves(meant)
	}
	return problem
}

func (s unreadKey) moves(meant guess) []model.Fix {
	title := "Move it to " + quoted(meant.keys[0])
	switch {
	case len(meant.parts) > 1:
		title = "Move its keys to where the chart reads them"
	case meant.misspelt:
		title = "Rename it to " + quoted(meant.keys[0][len(meant.keys[0])-1:])
	}
	var edits []model.Edit
	for i, to := range meant.keys {
		from := s.Path()
		if meant.parts != nil {
			from = meant.parts[i]
		}
		edits = append(edits, s.move(from, to))
	}
	return model.FixBy(title, edits...)
}
