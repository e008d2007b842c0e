package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
)

// topic is the kind of thing that a fact says: one of these, or a kind of effect.
type topic string

const (
	topicVersion topic = "version"
	topicAdded   topic = "added"
	topicRemoved topic = "removed"
	topicField   topic = "field"
	// topicWaiting is a unit of which nothing is applied until a person asks for it.
	topicWaiting topic = "waiting"
	// topicRollout is a field that restarts its own workload.
	topicRollout topic = "rollout"
	// topicDetail is a field that seldom matters by itself, such as a label.
	topicDetail topic = "detail"
)

func (t topic) isOfField() bool { return t == topicField || t == topicRollout || t == topicDetail }

// fact is one thing that happens to one object in one cluster. Facts that read alike fold into a point.
type fact struct {
	topic  topic
	weight weight
	// text is what happens, and shape that text without the values that can differ from place to place.
	text, shape string
	// subject has no kind where it is a unit.
	subject       ObjectRef
	cluster, unit string
	changes       []int
	// gist is equal for facts that share a line. It is the text, or else the shape.
	gist string
}

var topicWeights = map[EffectKind]weight{
	EffectRestart: plainPoint, EffectScale: plainPoint, EffectRun: plainPoint,
	EffectStale: notablePoint, EffectDelete: notablePoint, EffectOrphan: notablePoint, EffectReplace: notablePoint,
	EffectExpose: notablePoint, EffectPermission: notablePoint, EffectTraffic: notablePoint,
}

// retelling holds the effects that say all that the fields of their causes would.
var retelling = []EffectKind{EffectScale, EffectExpose, EffectPermission, EffectTraffic}

// factList gathers the facts of a report, and says nothing twice.
type factList struct {
	*Report
	names   names
	facts   []fact
	indexes map[changeKey]int
	// told holds the fields that an effect or a version words, and rolled those that restart their own workload.
	told, rolled map[fieldKey]bool
	// affected holds the objects that have an effect.
	affected map[changeKey]bool
}

// fieldKey names a changed field.
type fieldKey struct {
	changeKey
	path string
}

func factsOf(r *Report, n names) []fact {
	l := &factList{
		Report: r, names: n, indexes: map[changeKey]int{},
		told: map[fieldKey]bool{}, rolled: map[fieldKey]bool{}, affected: map[changeKey]bool{},
	}
	for i, c := range r.Changes {
		l.indexes[c.key()] = i
	}
	l.addCharts()
	l.addLabelledVersions()
	l.addNewObjects()
	l.addWaitingUnits()
	for _, e := range r.Effects {
		l.addEffect(e)
	}
	l.leaveOutValues()
	for i, c := range r.Changes {
		l.addFields(i, c)
	}
	return l.facts
}

// values matches what differs between effects of one shape.
var values = regexp.MustCompile("`[^`]*`|[0-9]+")

func (l *factList) addEffect(e Effect) {
	l.affected[e.key()] = true
	f := fact{
		topic: topic(e.Kind), weight: topicWeights[e.Kind], text: e.Detail,
		subject: e.Object, cluster: e.Cluster, unit: e.Unit,
	}
	if i, changed := l.indexes[e.key()]; changed && len(e.Causes) == 0 {
		f.changes = []int{i}
	}
	var own []FieldChange
	for _, cause := range e.Causes {
		i, changed := l.indexes[cause.key()]
		if !changed {
			continue
		}
		f.changes = append(f.changes, i)
		for _, field := range l.Changes[i].Fields {
			if len(cause.Fields) > 0 && !slices.Contains(cause.Fields, field.Path) {
				continue
			}
			if slices.Contains(retelling, e.Kind) {
				l.told[fieldKey{cause.key(), field.Path}] = true
			} else if e.Kind == EffectRestart && cause.key() == e.key() && len(cause.Fields) > 0 {
				own = append(own, field)
			}
		}
	}
	switch {
	case e.Grave:
	case e.Routine && len(own) > 0:
		f.text = routineRestartWords(own)
	case len(own) > 0 && !e.Uncertain:
		for _, field := range own {
			l.rolled[fieldKey{e.key(), field.Path}] = true
		}
		return
	case len(own) > 0:
		f.text = "may restart with " + e.Detail
	}
	if e.Grave {
		f.weight = gravePoint
	} else if e.Routine {
		f.weight = routinePoint
	}
	f.shape = values.ReplaceAllString(f.text, "")
	l.facts = append(l.facts, f)
}

// routineRestartWords names one field, so that all workloads that carry it share a line.
func routineRestartWords(fields []FieldChange) string {
	labels := each(fields, func(f FieldChange) string { return phraseOf(f).label })
	if i := slices.IndexFunc(labels, func(label string) bool { return strings.HasPrefix(label, "pod ") }); i >= 0 {
		return "restarts only because its " + labels[i] + " follows a version"
	}
	return "restarts only because a checksum follows a version"
}

// addNewObjects gives one fact to all that a unit adds.
func (l *factList) addNewObjects() {
	added := slices.DeleteFunc(slices.Clone(l.Changes), func(c Change) bool { return c.Action != Added })
	for _, inUnit := range byUnit(added) {
		text, _ := objectNames(each(inUnit, func(c Change) ObjectRef { return c.Object }))
		l.facts = append(l.facts, fact{
			topic: topicAdded, weight: notablePoint, text: "adds " + text, shape: values.ReplaceAllString(text, ""),
			subject: l.unitSubject(inUnit[0].Unit), cluster: inUnit[0].Cluster, unit: inUnit[0].Unit,
			changes: each(inUnit, func(c Change) int { return l.indexes[c.key()] }),
		})
	}
}

func (l *factList) addWaitingUnits() {
	for _, inUnit := range byUnit(l.Changes) {
		if first := inUnit[0]; l.names.units[first.Unit].ByHand {
			l.facts = append(l.facts, fact{
				topic: topicWaiting, weight: plainPoint, text: "applies nothing until someone syncs or resumes it",
				subject: l.unitSubject(first.Unit), cluster: first.Cluster, unit: first.Unit,
			})
		}
	}
}

func (l *factList) unitSubject(id string) ObjectRef {
	return ObjectRef{Name: l.names.brief(l.names.unit(id))}
}

func runsPods(o ObjectRef) bool { return slices.Contains(catalog.BuiltIn.Workloads(), o.Kind) }

func (l *factList) addFields(i int, c Change) {
	base := fact{
		topic: topicField, weight: plainPoint, subject: c.Object, cluster: c.Cluster, unit: c.Unit, changes: []int{i},
	}
	if c.Action == Removed && !l.affected[c.key()] {
		base.topic, base.text = topicRemoved, "leaves git"
		l.facts = append(l.facts, base)
	}
	seen := map[string]bool{}
	for _, field := range c.Fields {
		key := fieldKey{c.key(), field.Path}
		if field.Routine || (l.told[key] && !l.rolled[key]) {
			continue
		}
		f, words := base, phraseOf(field)
		f.text, f.shape, f.weight = words.text, words.label, stepWeight(words.text)
		if l.rolled[key] {
			f.topic = topicRollout
		} else if details.MatchString(field.Path) {
			f.topic = topicDetail
		}
		if !seen[f.text] {
			seen[f.text], l.facts = true, append(l.facts, f)
		}
	}
}

var details = regexp.MustCompile(`^metadata\.labels|\.schema\.openAPIV3Schema`)
