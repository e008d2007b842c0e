package review

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// identify gives a problem its cluster, its severity and its name across reviews.
func identify(rule *rules.Rule, problem rules.Problem, pass *rules.Pass) rules.Found {
	found := rules.Found{Problem: problem, Rule: rule}
	found.Severity = cmp.Or(problem.Severity, rule.Severity)
	if problem.At.Object != nil {
		found.Cluster = problem.At.Object.Cluster
	}
	for _, side := range []rules.Revision{pass.Head, pass.Base} {
		if found.Cluster == "" && side.Unit(problem.At.Unit) != nil {
			found.Cluster = side.Unit(problem.At.Unit).Cluster
		}
	}
	found.Member = member(found, problem.At.Field)
	return found
}

func member(found rules.Found, field object.Path) string {
	var subject string
	switch at := found.At; {
	case at.Release != nil:
		subject = "values of " + at.Release.Namespace + "/" + at.Release.Name
	case at.Object != nil:
		id := at.Object.ID
		subject = strings.Join([]string{id.Group, id.Kind, id.Namespace, cmp.Or(at.Object.Origin.Unhashed, id.Name)}, "/")
	default:
		subject = cmp.Or(at.File, at.Unit)
	}
	sum := sha256.Sum256([]byte(strings.Join([]string{found.Rule.ID, found.Cluster, subject, field.String(), found.Key}, "\x00")))
	return hex.EncodeToString(sum[:6])
}

// anyPosition is a member that stays the same when an item is inserted above its own.
func anyPosition(found rules.Found) string {
	field := slices.Clone(found.At.Field)
	for i := range field {
		field[i].Index = 0
	}
	return member(found, field)
}

// subtract drops each problem that base had too, at least as gravely.
func subtract(head, base []rules.Found) []rules.Found {
	old := map[string][]rules.Found{}
	for _, found := range base {
		old[anyPosition(found)] = append(old[anyPosition(found)], found)
	}
	for _, same := range []func(a, b rules.Found) bool{
		func(a, b rules.Found) bool { return a.Message == b.Message && a.Member == b.Member },
		func(a, b rules.Found) bool { return a.Message == b.Message },
		func(a, b rules.Found) bool { return a.Member == b.Member },
		func(_, _ rules.Found) bool { return true },
	} {
		head = slices.DeleteFunc(head, func(found rules.Found) bool {
			key := anyPosition(found)
			i := slices.IndexFunc(old[key], func(was rules.Found) bool { return same(was, found) && was.Severity.Rank() >= found.Severity.Rank() })
			if i >= 0 {
				old[key] = slices.Delete(old[key], i, i+1)
			}
			return i >= 0
		})
	}
	return head
}
