package references

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// checkParts reports the keys and ports that a reference names and its target does not have.
func (s *search) checkParts(ref reference.Reference, provider reference.Provision, isNew func(need) bool) {
	referrer := ref.Name.Object
	offered, complete := offers(provider)
	for _, part := range partsOf(ref) {
		name := part.Scalar()
		if !complete || slices.Contains(offered, name) {
			continue
		}
		var gained []string
		if before := s.providers(s.Base, referrer, ref.Target); len(before) > 0 {
			had, wasComplete := offers(before[0])
			if wasComplete && !slices.Contains(had, name) && !isNew(need{referrer.Cluster, ref.Target, name}) {
				continue
			}
			gained = without(offered, had)
		}
		noun := "key"
		if ref.Target.Kind == "Service" {
			noun = "port"
		}
		s.Report(model.Problem{
			Severity: severityOf(ref),
			Message: fmt.Sprintf("%s needs the %s `%s` of %s `%s`, which does not have it, so %s.",
				referrer.Title(), noun, name, ref.Target.Kind, ref.Target.Name, consequenceOfPart(ref, part)),
			At:    model.Field(part),
			Also:  []model.Subject{model.Object(provider.By)},
			Fixes: partFixes(part, offered, gained),
		})
	}
}

func consequenceOfPart(ref reference.Reference, part object.Node) string {
	if part.Key() == "subPath" {
		return "its next pod finds an empty folder where the file should be"
	}
	return consequence(ref)
}

// partFixes proposes the only key or port that is new, or else a similar name, or else a Service's only port number.
// It replaces a number only by a number, and a name only by a name.
func partFixes(part object.Node, offered, gained []string) []model.Fix {
	_, numeric := part.Int()
	otherType := func(name string) bool {
		_, err := strconv.Atoi(name)
		return (err == nil) != numeric
	}
	offered = slices.DeleteFunc(slices.Clone(offered), otherType)
	gained = slices.DeleteFunc(slices.Clone(gained), otherType)
	meant := ""
	switch {
	case len(gained) == 1:
		meant = gained[0]
	case !numeric:
		meant = spelling.Nearest(part.Scalar(), offered)
	case len(offered) == 1:
		meant = offered[0]
	}
	if meant == "" {
		return nil
	}
	return model.FixBy(fmt.Sprintf("Use `%s`", meant),
		model.Edit{Op: model.Replace, At: model.Field(part), Old: part.Scalar(), New: meant})
}
