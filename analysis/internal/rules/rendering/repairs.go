package rendering

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

// repairs proposes fixes for a failed render. They are guesses: only one that renders is offered.
func repairs(pass *rules.Pass, stop *unit.Stop, at model.Subject) []model.Fix {
	if stop.Missing != "" {
		return missingPathRepairs(pass, stop.Missing, at)
	}
	if at.Release != nil {
		return valuesRepairs(pass, at, stop.Reason)
	}
	content, err := pass.Head.Tree().ReadFile(at.File)
	lines := strings.Split(string(tree.Text(content)), "\n")
	if err != nil || at.Line < 1 || at.Line > len(lines) {
		return nil
	}
	return typoRepairs(at, strings.TrimRight(lines[at.Line-1], "\r"), lines[max(0, at.Line-2)], stop.Reason)
}

func replacing(title string, at model.Subject, old, replacement string) model.Fix {
	return model.Fix{Title: title, Edits: []model.Edit{{Op: model.Replace, At: at, Old: old, New: replacement}}}
}

// missingPathRepairs proposes where a missing file moved to, a similar name, or dropping the entry of a deleted file.
func missingPathRepairs(pass *rules.Pass, missing string, at model.Subject) []model.Fix {
	head, base := pass.Head.Tree(), pass.Base.Tree()
	written := missing
	for missing != "." && head.Stat(path.Dir(missing)) == tree.Missing {
		missing = path.Dir(missing)
	}
	// A folder that cannot be listed holds no near name.
	entries, _ := head.ReadDir(path.Dir(missing))
	name := path.Base(missing)
	var names, newNames []string
	for _, entry := range entries {
		sibling := path.Join(path.Dir(missing), entry.Name)
		if base.Stat(sibling) == tree.Missing || base.Stat(missing) == tree.Missing {
			names = append(names, entry.Name)
			if movedTo(pass, missing, sibling) {
				newNames = append(newNames, entry.Name)
			}
		}
	}
	var fixes []model.Fix
	for _, meant := range append(newNames, spelling.Nearest(name, names)) {
		if meant != "" {
			fixes = append(fixes, replacing(fmt.Sprintf("Refer to `%s`", meant), at, name, meant))
		}
	}
	addsFiles := slices.ContainsFunc(pass.Files, func(file string) bool { return base.Stat(file) == tree.Missing })
	if base.Stat(written) != tree.Missing && !addsFiles && at.Line > 0 {
		fixes = append(fixes, model.FixBy("Remove the entry of what was deleted",
			model.Edit{Op: model.Delete, At: at})...)
	}
	return fixes
}

// movedTo reports whether the change takes a file, or one in a folder, from the old path to the same place at the new.
func movedTo(pass *rules.Pass, old, fresh string) bool {
	return slices.ContainsFunc(pass.Files, func(file string) bool {
		content := pass.Base.Tree().BlobID(file)
		return tree.Under(file, old) && content != "" && content == pass.Head.Tree().BlobID(fresh+file[len(old):])
	})
}

var (
	halfClosedAction = regexp.MustCompile(`\{\{[^{}]*\}(?:[^}]|$)`)
	unknownName      = regexp.MustCompile(`function "(\w+)" not defined|unknown field "(\w+)"`)
	plainValue       = regexp.MustCompile(`^[\s-]*\w+: ([\w.+-]+)`)
	unquotedValue    = regexp.MustCompile(`^[\s-]*[\w./-]+: +([*@%][^"\\#]*|[^"'{\[|>&!#\s][^"\\#]*: [^"\\#]*)$`)
)

// commonNames are the template functions and kustomization fields that people type most.
var commonNames = strings.Fields(`toYaml toJson fromYaml nindent indent include template quote squote default
	required printf b64enc b64dec sha256sum trimSuffix trimPrefix trunc replace contains hasKey toString lower upper
	ternary coalesce
	resources components patches namespace namePrefix nameSuffix images replicas replacements labels commonLabels
	commonAnnotations configMapGenerator secretGenerator generatorOptions helmCharts newName newTag target literals`)

// typoRepairs proposes fixes for the small mistakes that show in one line.
func typoRepairs(at model.Subject, line, lineAbove, reason string) (fixes []model.Fix) {
	if action := halfClosedAction.FindString(line); action != "" {
		action = action[:strings.IndexByte(action, '}')+1]
		fixes = append(fixes, replacing("Close the action", at, action, action+"}"))
	}
	if match := unknownName.FindStringSubmatch(reason); match != nil {
		name := match[1] + match[2]
		if meant := spelling.Nearest(name, commonNames); meant != "" {
			fixes = append(fixes, replacing(fmt.Sprintf("Write `%s`", meant), at, name, meant))
		}
	}
	if margin := marginOf(line); strings.Contains(margin, "\t") {
		above := lineAbove[:len(lineAbove)-len(strings.TrimLeft(lineAbove, " -"))]
		for _, width := range []int{len(above), len(above) + 2} {
			fixes = append(fixes, replacing("Indent with spaces", at, margin, strings.Repeat(" ", width)))
		}
	}
	if match := unquotedValue.FindStringSubmatch(line); match != nil && !strings.Contains(line, "{{") {
		value := strings.TrimSpace(match[1])
		fixes = append(fixes, replacing("Quote the value", at, value, `"`+value+`"`))
	}
	if match := plainValue.FindStringSubmatch(line); match != nil && strings.Contains(reason, "without quotes it is") {
		fixes = append(fixes, replacing("Quote the value", at, ": "+match[1], `: "`+match[1]+`"`))
	}
	return fixes
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
