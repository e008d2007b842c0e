package operator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/kube/expression"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
)

// Validate reports the first expression, format or outline of a file that cannot be used.
func Validate(file *catalog.File) error {
	entries := file.Entries()
	byName := func(a, b catalog.GroupKind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
	}
	for _, kind := range slices.SortedFunc(maps.Keys(entries), byName) {
		if err := validateEntry(entries[kind]); err != nil {
			return fmt.Errorf("%s: %w", kind.Kind, err)
		}
	}
	return nil
}

func validateEntry(e *catalog.Entry) error {
	for _, text := range expressionsOf(e) {
		if text == "" {
			continue
		}
		if err := expression.Validate(text); err != nil {
			return fmt.Errorf("the expression %q does not compile: %w", text, err)
		}
	}
	for _, format := range slices.Sorted(maps.Values(e.Formats)) {
		if !slices.Contains(embedded.Formats(), embedded.Format(format)) {
			return fmt.Errorf("there is no format %q, only %v", format, embedded.Formats())
		}
	}
	for _, outline := range slices.Sorted(maps.Values(e.Fields)) {
		if _, err := schema.FromOutline(outline); err != nil {
			return fmt.Errorf("`fields`: %w", err)
		}
	}
	return nil
}

func expressionsOf(e *catalog.Entry) []string {
	texts := []string{e.HoldsData}
	if e.Selects != nil {
		texts = append(texts, e.Selects.If)
	}
	for _, reference := range e.References {
		texts = append(texts, reference.If)
	}
	for _, made := range e.Makes {
		texts = append(texts, made.If, made.Keys, made.MoreKeysIf)
	}
	for _, check := range e.AllChecks() {
		texts = append(append(texts, check.Rule), expression.Blanks(check.Says)...)
	}
	return texts
}
