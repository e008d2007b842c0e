package kustomize

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// RemoteBases lists the folders and files of git repositories that a kustomization builds into itself.
func RemoteBases(kustomization []byte) (bases []unit.Input) {
	root := object.FirstDocument(kustomization)
	for _, entry := range slices.Concat(root.Find("resources[]"), root.Find("bases[]"), root.Find("components[]")) {
		if found, isRemote := parseRemote(entry.Str()); isRemote && found.source.Kind == unit.Git {
			bases = append(bases, unit.Input{Source: found.source, Path: found.path})
		}
	}
	return bases
}
