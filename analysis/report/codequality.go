package report

import (
	"crypto/sha256"
	"fmt"
	"io"
)

// codeQualityIssue is an entry of GitLab's Code Quality report.
type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

var codeQualitySeverities = map[Severity]string{Error: "critical", Warning: "minor", Note: "info"}

// WriteCodeQuality writes the findings, and the files that were not checked in full, as a GitLab Code Quality report.
func WriteCodeQuality(w io.Writer, r *Report) error {
	issues := each(r.Findings, codeQualityIssueOf)
	for _, file := range r.Gaps() {
		issues = append(issues, codeQualityIssueOf(Finding{
			Rule: "coverage", Severity: Note, Message: file.Sentence(), Location: Location{Path: file.Path},
			Fingerprint: fmt.Sprintf("%x", sha256.Sum256([]byte("coverage "+file.Path)))[:16],
		}))
	}
	return writeIndented(w, issues)
}

func codeQualityIssueOf(f Finding) codeQualityIssue {
	issue := codeQualityIssue{
		Description: messageOnHead(f), CheckName: f.Rule, Fingerprint: f.Fingerprint,
		Severity: codeQualitySeverities[f.Severity],
	}
	issue.Location.Path = f.Location.Path
	issue.Location.Lines.Begin, issue.Location.Lines.End = lineRange(f.Location)
	return issue
}
