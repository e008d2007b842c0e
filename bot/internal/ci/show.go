package ci

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/vcs"
)

// The escapes of a workflow command. With them, a repository's text cannot start another.
var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

var annotationLevels = map[report.Severity]string{
	report.Error: "error", report.Warning: "warning", report.Note: "notice",
}

// Show presents a review by the job's own means: annotations in its log, and the summary on its page.
// GitLab has neither, and shows the report that the command prints.
func (e Environment) Show(log io.Writer, r *report.Report, summary string) error {
	if e.Forge == vcs.GitLab {
		return nil
	}
	var annotations strings.Builder
	for _, f := range r.Findings {
		properties := "file=" + escapeProperty.Replace(f.Location.Path)
		if l := f.Location; l.Side == report.Head && l.StartLine > 0 {
			properties += fmt.Sprintf(",line=%d,endLine=%d", l.StartLine, l.EndLine)
		}
		fmt.Fprintf(&annotations, "::%s %s,title=%s::%s\n",
			annotationLevels[f.Severity], properties, f.Rule, escapeMessage.Replace(f.Message))
	}
	for _, file := range r.Gaps() {
		fmt.Fprintf(&annotations, "::notice file=%s,title=coverage::%s\n",
			escapeProperty.Replace(file.Path), escapeMessage.Replace(file.Sentence()))
	}
	if _, err := io.WriteString(log, annotations.String()); err != nil || e.summaryFile == "" {
		return err
	}
	file, err := os.OpenFile(e.summaryFile, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return fmt.Errorf("write the job's summary: %w", err)
	}
	_, err = file.WriteString(summary)
	return errors.Join(err, file.Close())
}
