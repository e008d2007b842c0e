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
	var fixes []model.Fix
	for _, slip := range slipsIn(strings.TrimRight(lines[at.Line-1], "\r"), stop.Reason, lines[max(0, at.Line-2)]) {
		fixes = append(fixes, replacing(slip.title, at, slip.old, slip.new))
	}
	return fixes
}

func replacing(title string, at model.Subject, old, replacement string) model.Fix {
	return model.Fix{Title: title, Edits: []model.Edit{{Op: model.Replace, At: at, Old: old, New: replacement}}}
}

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
		if sibling := path.Join(path.Dir(missing), entry.Name); base.Stat(sibling) == tree.Missing || base.Stat(missing) == tree.Missing {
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
	deleted := base.Stat(written) != tree.Missing && !slices.ContainsFunc(pass.Files, func(file string) bool { return base.Stat(file) == tree.Missing })
	if deleted && at.Line > 0 {
		fixes = append(fixes, model.Fix{Title: "Remove the entry of what was deleted", Edits: []model.Edit{{Op: model.Delete, At: at}}})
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

// slip is a small mistake in one line, and what mends it.
type slip struct{ title, old, new string }

var (
	halfClosedAction = regexp.MustCompile(`\{\{[^{}]*\}(?:[^}]|$)`)
	unknownName      = regexp.MustCompile(`function "(\w+)" not defined|unknown field "(\w+)"`)
	plainValue       = regexp.MustCompile(`^[\s-]*\w+: ([\w.+-]+)`)
	unquotedValue    = regexp.MustCompile(`^[\s-]*[\w./-]+: +([*@%][^"\\#]*|[^"'{\[|>&!#\s][^"\\#]*: [^"\\#]*)$`)
)

// commonNames are the template functions and kustomization fields that people type most.
var commonNames = strings.Fields(`toYaml toJson fromYaml nindent indent include template quote squote default required printf
	b64enc b64dec sha256sum trimSuffix trimPrefix trunc replace contains hasKey toString lower upper ternary coalesce
	resources components patches namespace namePrefix nameSuffix images replicas replacements labels commonLabels commonAnnotations
	configMapGenerator secretGenerator generatorOptions helmCharts newName newTag target literals`)

func slipsIn(line, reason, lineAbove string) []slip {
	var slips []slip
	if action := halfClosedAction.FindString(line); action != "" {
		action = action[:strings.IndexByte(action, '}')+1]
		slips = append(slips, slip{"Close the action", action, action + "}"})
	}
	if match := unknownName.FindStringSubmatch(reason); match != nil {
		name := match[1] + match[2]
		if meant := spelling.Nearest(name, commonNames); meant != "" {
			slips = append(slips, slip{fmt.Sprintf("Write `%s`", meant), name, meant})
		}
	}
	if margin := marginOf(line); strings.Contains(margin, "\t") {
		above := lineAbove[:len(lineAbove)-len(strings.TrimLeft(lineAbove, " -"))]
		for _, width := range []int{len(above), len(above) + 2} {
			slips = append(slips, slip{"Indent with spaces", margin, strings.Repeat(" ", width)})
		}
	}
	if match := unquotedValue.FindStringSubmatch(line); match != nil && !strings.Contains(line, "{{") {
		value := strings.TrimSpace(match[1])
		slips = append(slips, slip{"Quote the value", value, `"` + value + `"`})
	}
	if match := plainValue.FindStringSubmatch(line); match != nil && strings.Contains(reason, "without quotes it is") {
		slips = append(slips, slip{"Quote the value", ": " + match[1], `: "` + match[1] + `"`})
	}
	return slips
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
