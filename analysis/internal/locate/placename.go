package locate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/locate/yamledit"
	"github.com/leadline-bot/leadline/analysis/internal/model"
)

// placeName says what is written at a place in terms that no edit elsewhere changes: the document and the field.
// It goes into a finding's fingerprint, which is stored, so its text must stay the same from release to release.
func (b findingBuilder) placeName(p model.Place) string {
	tracer := b.tracers[p.Side]
	file := tracer.File(p.Path)
	if file == nil {
		return p.Path
	}
	node := file.Innermost(p.First)
	if node == nil {
		return p.Path + " " + lineName(file, 1, p.First)
	}
	var words []string
	if node.Line() != p.First || tracer.IsTemplate(p.Path) {
		// The branches of a template can write one field twice.
		words = append(words, lineName(file, node.Line(), p.First))
	}
	for ; node.Parent != nil || node.Holder != nil; node = cmp.Or(node.Parent, node.Holder) {
		words = append(words, stepName(node))
	}
	metadata := node.Get("metadata")
	words = append(words, node.Get("kind").Str(), metadata.Get("name").Str(), metadata.Get("namespace").Str(), p.Path)
	return strings.Join(words, " ")
}

func stepName(node *yamledit.Node) string {
	if !node.IsItem() {
		return node.Key
	}
	// A scalar is named by its position, since its text could be a secret.
	position := slices.Index(node.Parent.Children, node)
	return cmp.Or(node.Get("name").Str(), node.Get("path").Str(), fmt.Sprint(position))
}

var beforeValue = regexp.MustCompile(`^[^:=]*`)

// lineName is a line's text up to its value, followed by the number of lines between since and it that start alike.
func lineName(file *yamledit.File, since, line int) string {
	start := func(number int) string { return beforeValue.FindString(strings.TrimSpace(file.Line(number))) }
	count := 0
	for earlier := since; earlier < line; earlier++ {
		if start(earlier) == start(line) {
			count++
		}
	}
	return fmt.Sprint(start(line), count)
}
