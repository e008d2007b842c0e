package rendering

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/embedded"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/kustomize"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

// This file has the part of duplicate-key for YAML that is neither an object nor values.

// reportRepeatsInFiles judges the other changed files that a unit reads, such as kustomizations and patches.
func reportRepeatsInFiles(pass *rules.Pass) {
	unjudged := map[string]bool{}
	for _, file := range pass.Files {
		unjudged[file] = isKustomization(file) || embedded.ByName(file) == embedded.YAML
	}
	for _, sides := range pass.Units {
		if sides.After != nil {
			for _, file := range judgedElsewhere(sides.After) {
				delete(unjudged, file)
			}
		}
	}
	for _, sides := range pass.Units {
		if sides.After == nil {
			continue
		}
		for _, read := range sides.After.Reads {
			if read.Op == unit.ReadFile && read.Source.Local() && unjudged[read.Path] {
				delete(unjudged, read.Path)
				reportRepeatsInFile(pass, sides.After, read.Path)
			}
		}
	}
}

func isKustomization(file string) bool { return slices.Contains(kustomize.FileNames, path.Base(file)) }

// judgedElsewhere lists the files whose repeated keys show in a unit's objects, its values or its failure.
func judgedElsewhere(u *unit.Rendered) (files []string) {
	if u.Stop != nil && !isKustomization(u.Stop.File) {
		files = append(files, u.Stop.File)
	}
	for _, o := range u.Objects {
		if !o.Origin.Generated && (len(o.Duplicates) > 0 || o.Origin.Template != "") {
			files = append(files, o.Origin.Path)
		}
	}
	for _, release := range u.Releases {
		files = append(files, path.Join(release.Dir, "values.yaml"))
		for _, layer := range release.Layers {
			if len(layer.Field) == 0 {
				files = append(files, layer.File)
			}
		}
	}
	return files
}

func reportRepeatsInFile(pass *rules.Pass, u *unit.Rendered, file string) {
	// A chart reads all the files of its folder, also those that nothing uses.
	inChart := slices.ContainsFunc(u.Releases, func(release unit.Release) bool {
		return release.Source.Local() && (release.Dir == "." || strings.HasPrefix(file, release.Dir+"/"))
	})
	isOwn := isKustomization(file) || path.Base(file) == "Chart.yaml"
	if inChart && path.Base(file) != "Chart.yaml" {
		return
	}
	mayBeSecret := !isOwn && slices.ContainsFunc(u.Objects, func(o *object.Object) bool {
		return o.Origin.Generated && o.Kind == "Secret"
	})
	documents, _ := object.Documents(pass.Head.Tree().Content(file))
	for _, document := range documents {
		for _, duplicate := range document.Duplicates {
			key := "`" + duplicate.Path.String() + "`"
			if mayBeSecret {
				key = "this key"
			}
			problem := model.Problem{
				Severity: model.Warning, At: model.Line(u.ID, file, duplicate.Line), Key: keysOf(duplicate.Path),
				Also:    []model.Subject{model.Line(u.ID, file, duplicate.FirstLine)},
				Message: fmt.Sprintf("`%s` has %s twice. ", path.Base(file), key),
				Fixes:   mergeFixes(pass, u.ID, file, duplicate),
			}
			switch {
			case duplicate.Equal:
				problem.Message += "The two are equal, so nothing is lost yet."
			case isKustomization(file):
				problem.Severity = model.Error
				problem.Message += "Kustomize keeps the later one, and silently drops all of the earlier."
			case isOwn:
				problem.Message += "Helm keeps the later one, and silently drops the earlier."
			default:
				problem.Message += oneIsLost
			}
			pass.Report(problem)
		}
		if isKustomization(file) {
			repeatsInTexts(object.WrapJSON(document.JSON), func(field object.Node, problem model.Problem) {
				problem.At = model.Subject{Unit: u.ID, File: file, Field: field.Path()}
				pass.Report(problem)
			})
		}
	}
}

// oneIsLost does not say which: a strategic merge patch keeps the first, and a JSON patch the last.
const oneIsLost = "One of the two is silently lost, or the text is refused."

// keysOf writes a path without its positions, which an edit above it shifts.
func keysOf(field object.Path) string {
	var keys []string
	for _, step := range field {
		keys = append(keys, step.Key)
	}
	return strings.Join(keys, ".")
}

// reportRepeatsInTexts judges the patches and YAML files inside the team's own changed objects.
func reportRepeatsInTexts(pass *rules.Pass) {
	for o := range pass.Changed() {
		if o.Origin.Generated || o.Kind == schema.CRDKind || delivery.Vendors(o) || credential.IsSecret(o.Root()) {
			continue
		}
		repeatsInTexts(o.Root(), func(field object.Node, problem model.Problem) {
			problem.At = model.Field(field)
			pass.Report(problem)
		})
	}
}

func repeatsInTexts(root object.Node, report func(object.Node, model.Problem)) {
	root.Walk(func(field object.Node) bool {
		if !strings.Contains(field.Str(), "\n") {
			return !credential.IsSecret(field)
		}
		isPatch := field.Key() == "patch" || field.Path().HasPrefix(object.Keys("patchesStrategicMerge"))
		if !isPatch && embedded.ByName(field.Key()) != embedded.YAML || embedded.HasLogic(field.Str()) {
			return false
		}
		documents, _ := object.Documents([]byte(field.Str()))
		for _, document := range documents {
			for _, duplicate := range document.Duplicates {
				if !duplicate.Equal {
					report(field, model.Problem{
						Severity: model.Warning, Key: keysOf(duplicate.Path),
						Message: fmt.Sprintf("The YAML in %s has `%s` twice. %s",
							schema.Name(field.Path()), duplicate.Path, oneIsLost),
					})
				}
			}
		}
		return false
	})
}
