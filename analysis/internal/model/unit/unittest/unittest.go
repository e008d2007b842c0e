// Package unittest renders specs against files given as text.
package unittest

import (
	"context"

	"golang.org/x/tools/txtar"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// Tree makes a tree of a txtar archive.
func Tree(archive string) *tree.Tree {
	files := map[string][]byte{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = file.Data
	}
	return tree.FromMap(files)
}

// Env is a unit.Env that is offline but for its Remote sources.
type Env struct {
	Tree   *tree.Tree
	Remote map[unit.Source]*tree.Tree
	APIs   []string
}

// Context implements unit.Env.
func (Env) Context() context.Context { return context.Background() }

// APIVersions implements unit.Env.
func (e Env) APIVersions() []string { return e.APIs }

// Limits implements unit.Env.
func (Env) Limits() config.Limits { return config.Limits{}.WithDefaults() }

// Open implements unit.Env.
func (e Env) Open(source unit.Source) (tree.FS, error) {
	if source.Local() {
		return e.Tree, nil
	}
	// These trees have no submodules.
	source.NoSubmodules = false
	if remote := e.Remote[source]; remote != nil {
		return remote, nil
	}
	return nil, unit.Skipped("%s is out of reach offline", source)
}
