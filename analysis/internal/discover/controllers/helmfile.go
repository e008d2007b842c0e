package controllers

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/helmfile"
)

type helmfileTool struct{ helmfile.Controller }

var _ discover.RootFinder = helmfileTool{}

// Signs is empty, since no manifest holds a helmfile's releases.
func (helmfileTool) Signs() discover.Signs { return discover.Signs{} }

// Roots has one root for each helmfile and environment.
func (helmfileTool) Roots(files discover.Files) (roots []discover.Root) {
	paths := slices.DeleteFunc(slices.Clone(files.Tree().Paths()), func(file string) bool {
		return !strings.Contains(file, "helmfile") || naming.IsArchived(files.Tree(), file)
	})
	for _, run := range helmfile.Find(paths, files.Render, files.RenderAtBase) {
		roots = append(roots, discover.Root{
			File: run.Path, Environment: run.Environment, Evidence: "a helmfile that no other includes",
			Plan: unit.Plan{Kind: unit.KindHelmfileRelease, Spec: run, Generator: true},
		})
	}
	return roots
}
