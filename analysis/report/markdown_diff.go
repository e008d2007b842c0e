package report

import (
	"cmp"
	"fmt"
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
	folds := diffFolds{room: room - markdownReserve, shown: map[string]string{}, told: map[[2]string]string{}, open: m.Unfolded}
	var out strings.Builder
	for _, inUnit := range groupBy(changes, func(c Change) string { return c.Unit }) {
		out.WriteString(folds.unit(inUnit[0].Unit, inUnit))
	}
	if folds.leftOut > 0 {
		fmt.Fprintf(&out, "Left out to fit the size limit: %s. %s\n\n", count(folds.leftOut, "changed object"), m.whereTheRestIs())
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
	// told maps such a diff and an object's name to the first unit that told of it. A chart's
	// values files each make a unit with much the same objects.
	told map[[2]string]string
}

func (d *diffFolds) take(text string) bool {
	fits := len(text) <= d.room
	if fits {
		d.room -= len(text)
	}
	return fits
}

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
	type repeat struct{ name, key, model string }
	var repeats []repeat
	slices.SortStableFunc(changes, func(a, b Change) int { return dullness(a) - dullness(b) })
	for _, change := range changes {
		name, lines := markdown.Code(change.Object.String()), diffLines(change)
		key := diffKey(change, lines)
		if earlier, seen := d.told[[2]string{key, name}]; seen && earlier != id {
			repeats = append(repeats, repeat{name, key, "As in " + markdown.Code(earlier)})
		} else if model, seen := d.shown[key]; seen {
			repeats = append(repeats, repeat{name, key, "The same change as " + strings.TrimSuffix(model, " in "+markdown.Code(id))})
		} else if text := objectDiff(change, lines); d.take(text) {
			body.WriteString(text)
			d.shown[key], d.told[[2]string{key, name}] = name+" in "+markdown.Code(id), id
		} else {
			d.leftOut++
		}
	}
	for _, alike := range groupBy(repeats, func(r repeat) string { return r.model }) {
		text := alike[0].model + " above: " + strings.Join(each(alike, func(r repeat) string { return r.name }), ", ") + "\n\n"
		if !d.take(text) {
			d.leftOut += len(alike)
			continue
		}
		body.WriteString(text)
		for _, r := range alike {
			told := [2]string{r.key, r.name}
			d.told[told] = cmp.Or(d.told[told], id)
		}
	}
	if body.Len() == 0 {
		d.room += len(head + foot)
		return ""
	}
	return head + body.String() + foot
}

// dullness is 1 for a change to labels alone, which a new chart version makes to every object, and else 0.
func dullness(change Change) int {
	if change.Action != Modified || slices.ContainsFunc(change.Fields, func(f FieldChange) bool { return !strings.Contains(f.Path, "metadata.labels") }) {
		return 0
	}
	return 1
}

func actionCounts(changes []Change) string {
	counts := map[Action]int{}
	for _, change := range changes {
		counts[change.Action]++
	}
	var parts []string
	for _, action := range []Action{Added, Modified, Removed} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[action], action))
		}
	}
	return strings.Join(parts, ", ")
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

func diffLines(change Change) []string {
	const context = 2
	// The edits come from these very texts, so they always apply.
	diff, _ := udiff.ToUnifiedDiff("", "", change.Before, udiff.Lines(change.Before, change.After), context)
	signs := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}
	var lines []string
	for i, hunk := range diff.Hunks {
		if i > 0 {
			lines = append(lines, "@@ … @@")
		}
		for _, line := range hunk.Lines {
			lines = append(lines, signs[line.Kind]+line.Content)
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
