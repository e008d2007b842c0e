package redact

import (
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/report"
)

// Lines hides the secrets in the lines of one revision's files. It reads each file whole, since what a line
// holds can depend on those above it.
type Lines struct {
	*Redactor
	files *tree.Tree
	shown map[string]shownFile
}

type shownFile struct {
	written, shown []string
	// secret holds the numbers of the lines of which nothing is shown, and whole is set if that is all of them.
	secret map[int]bool
	whole  bool
}

// In returns the redactor for the lines of a tree.
func (r *Redactor) In(files *tree.Tree) *Lines { return &Lines{r, files, map[string]shownFile{}} }

func (l *Lines) file(name string) shownFile {
	f, known := l.shown[name]
	if !known {
		content, base := l.files.Content(name), path.Base(name)
		text := strings.ReplaceAll(string(tree.Text(content)), "\r\n", "\n")
		isEnvFile := path.Ext(base) == ".env" || strings.HasPrefix(base, ".env")
		f = shownFile{
			written: strings.Split(text, "\n"),
			shown:   strings.Split(l.hideAll(text), "\n"),
			secret:  credential.SecretLines(text),
			// Where a bare CR ends the lines, what counts as one line here holds many, with all their secrets.
			whole: l.secretFiles[name] || isEnvFile || tree.Withheld(content) != "" || strings.Contains(text, "\r"),
		}
		l.shown[name] = f
	}
	return f
}

// between returns some lines as they can be shown, and whether that is as they are written.
// It returns none if one of them holds a Secret's value.
func (f shownFile) between(first, last int) (lines []string, unchanged bool) {
	if f.whole || first < 1 || last < first || last > len(f.shown) {
		return nil, false
	}
	for line := first; line <= last; line++ {
		if f.secret[line] {
			return nil, false
		}
	}
	return f.shown[first-1 : last], slices.Equal(f.shown[first-1:last], f.written[first-1:last])
}

// Finding takes every secret out of a finding. A fix that would have to show one is withdrawn, which it reports.
func (r *Redactor) Finding(f *report.Finding, base, head *Lines) (withdrawn bool) {
	f.Message, f.Field = r.Prose(f.Message), r.Prose(f.Field)
	quote := func(at *report.Location) {
		side := head
		if at.Side == report.Base {
			side = base
		}
		if at.Source != nil {
			at.Source, _ = side.file(at.Path).between(at.StartLine, at.EndLine)
		}
	}
	quote(&f.Location)
	for i := range f.Related {
		quote(&f.Related[i])
	}
	if f.Fix == nil {
		return false
	}
	f.Fix.Title = r.Prose(f.Fix.Title)
	withdrawn = slices.ContainsFunc(f.Fix.Edits, func(edit report.Edit) bool {
		_, unchanged := head.file(edit.Path).between(edit.StartLine, edit.EndLine)
		return !unchanged || r.hideAll(edit.Text) != edit.Text
	})
	if withdrawn {
		f.Fix = nil
	}
	return withdrawn
}
