package gitops

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
)

// ignoredByApplication reports whether an Application's ignoreDifferences covers a field.
func ignoredByApplication(application, o *object.Object, field object.Path) bool {
	return slices.ContainsFunc(application.Get("spec", "ignoreDifferences").Items(), func(entry object.Node) bool {
		name, namespace := entry.Get("name").Scalar(), entry.Get("namespace").Scalar()
		return argocd.Matches(entry.Get("group").Str(), o.Group) && argocd.Matches(entry.Get("kind").Str(), o.Kind) &&
			(name == "" || name == o.Name) && (namespace == "" || namespace == o.Namespace) &&
			covers(entry, o, field)
	})
}

// ignoredEverywhere reports whether Argo CD's own settings ignore a field for every Application.
// It renders further units, so it is asked last.
func ignoredEverywhere(side model.Revision, application, o *object.Object, field object.Path) bool {
	settings := argoSettings(side, application)
	return slices.ContainsFunc([]string{"all", strings.TrimPrefix(o.Group+"_"+o.Kind, "_")}, func(kind string) bool {
		text := settings.Get("resource.customizations.ignoreDifferences." + kind).Str()
		// Text that does not parse ignores nothing.
		documents, _ := object.Documents([]byte(text))
		return len(documents) > 0 && covers(object.WrapJSON(documents[0].JSON), o, field)
	})
}

// covers reports whether an entry of ignoreDifferences covers a field. One with managedFieldsManagers is taken to,
// since only the cluster knows who manages a field.
func covers(entry object.Node, o *object.Object, field object.Path) bool {
	spellings := []object.Path{field}
	if o.Is("", "Secret") && field.HasPrefix(object.Keys("stringData")) {
		spellings = append(spellings, object.Keys("data").Join(field[1:]...))
	}
	listed := slices.ContainsFunc(spellings, func(field object.Path) bool {
		return anyCovers(entry.Get("jsonPointers"), pointerCovers, field) ||
			anyCovers(entry.Get("jqPathExpressions"), jqCovers, field)
	})
	return listed || len(entry.Get("managedFieldsManagers").Items()) > 0
}

// anyCovers reports whether one of a list of expressions covers a field.
func anyCovers(list object.Node, covers func(string, object.Path) bool, field object.Path) bool {
	return slices.ContainsFunc(list.Strings(), func(expression string) bool { return covers(expression, field) })
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func pointerTo(field object.Path) string {
	var pointer strings.Builder
	for _, step := range field {
		if step.Item {
			pointer.WriteString("/" + strconv.Itoa(step.Index))
		} else {
			pointer.WriteString("/" + pointerEscaper.Replace(step.Key))
		}
	}
	return pointer.String()
}

func pointerCovers(pointer string, field object.Path) bool {
	return strings.HasPrefix(pointerTo(field)+"/", strings.TrimSuffix(pointer, "/")+"/")
}

// jqKey matches a key of a jq path: .name, ."name" or ["name"].
var jqKey = regexp.MustCompile(`\.([A-Za-z_]\w*)|[.\[]"([^"]+)"`)

// jqCovers compares the keys that an expression starts with. What follows a pipe or a function is taken to match.
func jqCovers(expression string, field object.Path) bool {
	if end := strings.IndexAny(expression, "|(,"); end >= 0 {
		expression = expression[:end]
	}
	keys := slices.DeleteFunc(slices.Clone(field), func(step object.Step) bool { return step.Item })
	for i, match := range jqKey.FindAllStringSubmatch(expression, len(keys)) {
		if match[1]+match[2] != keys[i].Key {
			return false
		}
	}
	return true
}

// ignoredByFlux reports whether a HelmRelease or a Kustomization leaves a field of that kind of object alone.
func ignoredByFlux(owner, o *object.Object, field object.Path) bool {
	entries := append(owner.Get("spec", "driftDetection", "ignore").Items(), owner.Get("spec", "ignore").Items()...)
	return slices.ContainsFunc(entries, func(entry object.Node) bool {
		kind := entry.Get("target", "kind").Str()
		return (kind == "" || strings.Contains(kind, o.Kind)) && anyCovers(entry.Get("paths"), pointerCovers, field)
	})
}
