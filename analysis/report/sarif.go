package report

import (
	"fmt"
	"io"
	"net/url"
	"strings"
)

// WriteSARIF writes the findings as a SARIF 2.1.0 log. version and rules describe the program that found them.
func WriteSARIF(w io.Writer, r *Report, version string, rules []Rule) error {
	return writeIndented(w, &sarifLog{Schema: sarifSchema, Version: sarifVersion, Runs: []sarifRun{{
		Tool:        sarifTool{sarifDriver{Name: "leadline", Version: version, Rules: each(rules, sarifRuleOf)}},
		Invocations: []sarifInvocation{{Successful: r.Verdict != Errored, Notifications: sarifNotifications(r)}},
		ColumnKind:  "unicodeCodePoints",
		Results:     each(r.Findings, sarifResultOf),
		Properties:  sarifCoverage{append([]Coverage{}, r.Coverage...)},
	}}})
}

func sarifRuleOf(rule Rule) sarifRule {
	return sarifRule{
		ID:               rule.ID,
		ShortDescription: sarifText{Text: rule.Summary},
		FullDescription:  sarifText{Text: rule.Why},
		Help:             sarifText{Text: rule.Remedy, Markdown: rule.Explanation()},
		Defaults:         sarifDefaults{Enabled: !rule.OptIn, Level: rule.Severity},
		Properties:       sarifTags{[]string{rule.Family}},
	}
}

// sarifNotifications says what the review did not see or does not report.
func sarifNotifications(r *Report) []sarifNotification {
	var all []sarifNotification
	add := func(level Severity, text string) {
		all = append(all, sarifNotification{Level: level, Message: sarifText{Text: sarifLiteral(text)}})
	}
	for _, gap := range unrenderedUnits(r) {
		// To a reader of SARIF, an error here means that the run itself failed.
		level := Warning
		if gap.Status == StatusError && r.Verdict == Errored {
			level = Error
		}
		add(level, gap.Label+" "+strings.Join(gap.Names, ", ")+": "+gap.Reason)
	}
	for _, file := range r.Gaps() {
		add(Warning, file.Path+": "+file.Sentence())
	}
	for _, caveat := range caveats(r) {
		add(Note, caveat)
	}
	for _, s := range r.Silenced {
		add(Note, fmt.Sprintf("The configuration silences %s in %s: %s", s.Rule, s.Path, s.Reason))
	}
	return all
}

func sarifResultOf(f Finding) sarifResult {
	result := sarifResult{
		RuleID:       f.Rule,
		Level:        f.Severity,
		Message:      sarifText{Text: sarifLiteral(messageOnHead(f))},
		Locations:    []sarifLocation{sarifLocationOf(f.Location)},
		Fingerprints: map[string]string{"leadline/v1": f.Fingerprint},
		Properties:   sarifReach{Blocking: f.Blocking, Side: f.Location.Side, Clusters: f.Clusters, Units: f.Units},
	}
	if f.Object != nil {
		result.Locations[0].Logical = []sarifLogical{{Name: f.Object.String(), Kind: "resource"}}
	}
	// A viewer shows a related place where the message links to its id.
	var links []string
	for i, at := range f.Related {
		related := sarifLocationOf(at)
		related.ID = i + 1
		result.Related = append(result.Related, related)
		links = append(links, fmt.Sprintf("[%s](%d)", sarifLinkText(sarifLiteral(placeOf(at))), related.ID))
	}
	if len(links) > 0 {
		result.Message.Text += " See also " + strings.Join(links, ", ") + "."
	}
	if f.Fix != nil {
		result.Fixes = []sarifFix{{
			Description: sarifText{Text: sarifLiteral(f.Fix.Title)},
			Changes: each(groupBy(f.Fix.Edits, func(e Edit) string { return e.Path }), func(edits []Edit) sarifChange {
				return sarifChange{Artifact: sarifFile(edits[0].Path), Replacements: each(edits, sarifReplacementOf)}
			}),
		}}
	}
	return result
}

var (
	// sarifLiteral keeps text from being read as a placeholder, {0}, or as a link, [text](address).
	sarifLiteral  = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (").Replace
	sarifLinkText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace
)

func sarifFile(path string) sarifArtifact { return sarifArtifact{URI: (&url.URL{Path: path}).String()} }

func sarifLocationOf(at Location) sarifLocation {
	first, last := lineRange(at)
	return sarifLocation{Physical: sarifPhysical{
		Artifact: sarifFile(at.Path),
		Region:   sarifRegion{StartLine: first, EndLine: last},
	}}
}

func sarifReplacementOf(edit Edit) sarifReplacement {
	// A region takes in its last line's ending only by ending where the next line starts.
	deleted := sarifRegion{StartLine: edit.StartLine, EndLine: edit.EndLine + 1, EndColumn: 1}
	if edit.Replaced != "" && !strings.HasSuffix(edit.Replaced, "\n") {
		deleted = sarifRegion{StartLine: edit.StartLine, EndLine: edit.EndLine}
	}
	// No region holds the file's byte order mark, so it stays and must not be written again.
	return sarifReplacement{Deleted: deleted, Inserted: sarifText{Text: strings.TrimPrefix(edit.Text, "\ufeff")}}
}
