package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the page's files
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/report/markdown"
)

var (
	//go:embed page/page.html
	pageMarkup string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// pagePolicy is the part of the policy that a page can state for itself, so that it also holds for a saved file.
var pagePolicy = "default-src 'none'; style-src " + policyHash(pageStyle) + "; script-src " + policyHash(pageScript) +
	"; base-uri 'none'; form-action 'none'"

// HTMLPolicy is the Content-Security-Policy header to send with the page of WriteHTML.
// It allows the page's own style and script, and nothing else.
var HTMLPolicy = pagePolicy + "; frame-ancestors 'none'"

// policyHash hashes text as a browser reads it, which is with Unix line endings.
func policyHash(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"policy":     func() string { return pagePolicy },
		"style":      func() template.CSS { return template.CSS(pageStyle) },
		"script":     func() template.JS { return template.JS(pageScript) },
		"count":      count,
		"extent":     extent,
		"severities": severityCounts,
		"revision":   shortRevision,
		"unrendered": unrenderedUnits,
		"caveats":    caveats,
		"gaps":       coverageGaps,
		"checked":    filesChecked,
		"partly":     func(r *Report) string { return r.PartlyChecked(printable) },
		"place":      placeOf,
		"prose":      proseParts,
		"source":     sourceRows,
		"patch":      func(e Edit) []diffRow { return sideBySide(e.Replaced, e.Text, e.StartLine) },
	}).Parse(pageMarkup))
})

// WriteHTML writes the whole report as one page that loads nothing else.
func WriteHTML(w io.Writer, r *Report) error {
	var page strings.Builder
	if err := pageTemplate().Execute(&page, newPage(r)); err != nil {
		return err
	}
	// The template has no control characters, so any that are replaced here come from the repository.
	out := bufio.NewWriter(w)
	for line := range strings.Lines(page.String()) {
		// Flush returns any error.
		_, _ = out.WriteString(strings.Map(markdown.VisibleRune, strings.TrimRight(line, "\r\n")) + "\n")
	}
	return out.Flush()
}

// proseParts splits a message into its prose and, marked, the names between backticks.
func proseParts(message string) []span {
	var parts []span
	for i, text := range strings.Split(message, "`") {
		parts = append(parts, span{Text: text, Marked: i%2 == 1})
	}
	return parts
}

func sourceRows(at Location) []diffLine {
	lines := make([]diffLine, len(at.Source))
	for i, text := range at.Source {
		lines[i] = diffLine{Number: at.StartLine + i, Spans: []span{{Text: text}}}
	}
	return lines
}
