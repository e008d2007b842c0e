package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/leadline-bot/leadline/analysis/report/markdown"
)

// markdownReserve is the room kept for a sentence that says what was left out.
const markdownReserve = 200

// Changes returns the objects' diffs, folded by unit and cut to the limit at whole objects.
func (m Markdown) Changes(changes []Change) string { return m.changes(changes, m.limit()) }

func (m Markdown) changes(changes []Change, room int) string {
	folds := diffFolds{
		room:      room - markdownReserve,
		open:      m.Unfolded,
		shown:     map[string]string{},
		firstUnit: map[namedDiff]string{},
	}
	var out strings.Builder
	for _, inUnit := range byUnit(changes) {
		out.WriteString(folds.unit(inUnit[0].Unit, inUnit))
	}
	if folds.leftOut > 0 {
		out.WriteString(m.leftOut(folds.leftOut, "changed object") + "\n\n")
	}
	return out.String()
}

// diffFolds writes units' diffs until its room is used up.
type diffFolds struct {
	room, leftOut int
	open          bool
	// shown maps the changed lines of each diff so far to the object that showed them. A chart's
	// version is in a label of every object, and would otherwise fill the comment.
	shown map[string]string
	// firstUnit maps an object's diff to the first unit that listed it. Each values file of a chart
	// makes a unit, and those units have much the same objects.
	firstUnit map[namedDiff]string
}

// namedDiff is the diffKey of a change, with the name of its object.
type namedDiff struct{ key, name string }

// take uses up room for a text, if it fits.
func (d *diffFolds) take(text string) bool {
	fits := len(text) <= d.room
	if fits {
		d.room -= len(text)
	}
	return fits
}

// unit returns one unit's fold. A diff that was shown before is only referred to.
func (d *diffFolds) unit(id string, changes []Change) string {
	const foot = "</details>\n\n"
	tag := "<details>"
	if d.open {
		tag = "<details open>"
	}
	head := tag + "<summary>" + markdown.HTMLCode(id) + ": " + actionCounts(changes) + "</summary>\n\n"
	if !d.take(head + foot) {
		d.leftOut += len(changes)
		return ""
	}
	var body strings.Builder
	type repeat struct {
		namedDiff
		// reference points the reader to the earlier diff.
		reference string
	}
	var repeats []repeat
	slices.SortStableFunc(changes, func(a, b Change) int { return noise(a) - noise(b) })
	inThisUnit := " in " + markdown.Code(id)
	for _, change := range changes {
		lines := diffLines(change)
		diff := namedDiff{diffKey(change, lines), markdown.Code(change.Object.String())}
		if earlier, seen := d.firstUnit[diff]; seen && earlier != id {
			repeats = append(repeats, repeat{diff, "As in " + markdown.Code(earlier)})
		} else if original, seen := d.shown[diff.key]; seen {
			repeats = append(repeats, repeat{diff, "The same change as " + strings.TrimSuffix(original, inThisUnit)})
		} else if text := objectDiff(change, lines); d.take(text) {
			body.WriteString(text)
			d.shown[diff.key], d.firstUnit[diff] = diff.name+inThisUnit, id
		} else {
			d.leftOut++
		}
	}
	for _, alike := range groupBy(repeats, func(r repeat) string { return r.reference }) {
		names := each(alike, func(r repeat) string { return r.name })
		text := alike[0].reference + " above: " + strings.Join(names, ", ") + "\n\n"
		if !d.take(text) {
			d.leftOut += len(alike)
			continue
		}
		body.WriteString(text)
		for _, r := range alike {
			d.firstUnit[r.namedDiff] = cmp.Or(d.firstUnit[r.namedDiff], id)
		}
	}
	if body.Len() == 0 {
		d.room += len(head + foot)
		return ""
	}
	return head + body.String() + foot
}

func objectDiff(change Change, lines []string) string {
	title := markdown.Code(change.Object.String()) + " " + markdown.Text(string(change.Action))
	if change.Action == Modified && len(change.Fields) > 0 {
		title += " at " + series(each(change.Fields, func(f FieldChange) string { return markdown.Code(f.Path) }))
	}
	if len(lines) == 0 {
		return title + "\n\n"
	}
	return title + "\n\n" + markdown.Patch(lines) + "\n"
}

var diffSigns = map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}

func diffLines(change Change) []string {
	const context = 2
	// The edits come from these very texts, so they always apply.
	diff, _ := udiff.ToUnifiedDiff("", "", change.Before, udiff.Lines(change.Before, change.After), context)
	var lines []string
	for i, hunk := range diff.Hunks {
		if i > 0 {
			lines = append(lines, "@@ … @@")
		}
		for _, line := range hunk.Lines {
			lines = append(lines, diffSigns[line.Kind]+line.Content)
		}
	}
	return lines
}

// diffKey is equal for two changes that do the same to the same fields.
func diffKey(change Change, lines []string) string {
	parts := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line[0] != '+' && line[0] != '-' })
	if len(parts) == 0 {
		parts = []string{change.Unit, change.Object.String()}
	}
	for _, field := range change.Fields {
		parts = append(parts, field.Path)
	}
	return strings.Join(parts, "\x00")
}
