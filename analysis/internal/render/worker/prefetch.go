package worker

import (
	"io/fs"
	"path"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// A render that looks at a folder goes on to read much of it, and a round trip for each read costs as much
// as a small render. So the response includes the folder's listing and files. The worker reports later
// which of them it used, and only those count as read.

const (
	maxFolderEntries = 200
	maxFolderBytes   = 256 << 10
)

var likelyRead = []string{".yaml", ".yml", ".tpl"}

// folder is a listing, with those of its files that a render is likely to read.
type folder struct {
	Entries  []tree.Entry
	Contents map[string][]byte
}

type folderKey struct {
	source unit.Source
	dir    string
}

// packFolder returns nil for what is no folder, or too large a one.
func packFolder(files tree.FS, dir string) *folder {
	files = unit.Unrecorded(files)
	entries, err := files.ReadDir(dir)
	if err != nil || len(entries) > maxFolderEntries {
		return nil
	}
	packed, room := &folder{Entries: entries, Contents: map[string][]byte{}}, maxFolderBytes
	for _, entry := range entries {
		if entry.Kind != tree.File || !slices.Contains(likelyRead, path.Ext(entry.Name)) {
			continue
		}
		content, err := files.ReadFile(path.Join(dir, entry.Name))
		if room -= len(content); room < 0 {
			break
		}
		if err == nil {
			packed.Contents[entry.Name] = content
		}
	}
	return packed
}

// reads lists all that a worker can learn from the folder.
func (f *folder) reads(at folderKey) []unit.Read {
	reads := []unit.Read{{Op: unit.ReadDir, Source: at.source, Path: at.dir}}
	for _, entry := range f.Entries {
		if _, sent := f.Contents[entry.Name]; sent {
			reads = append(reads, unit.Read{Op: unit.ReadFile, Source: at.source, Path: path.Join(at.dir, entry.Name)})
		}
	}
	return reads
}

// folders holds what a worker was sent for its job.
type folders map[folderKey]*folder

// respond returns the response that the pool would give, if the folders are enough to tell.
func (known folders) respond(read unit.Read) (response, bool) {
	if listed := known[folderKey{read.Source, read.Path}]; listed != nil && read.Op == unit.ReadDir {
		return response{Entries: listed.Entries}, true
	}
	parent, name := known[folderKey{read.Source, path.Dir(read.Path)}], path.Base(read.Path)
	if parent == nil || read.Op == unit.ReadDir || !fs.ValidPath(read.Path) || name == "." {
		return response{}, false
	}
	i := slices.IndexFunc(parent.Entries, func(entry tree.Entry) bool { return entry.Name == name })
	switch {
	case i < 0 && read.Op == unit.ReadFile:
		return response{Fault: toWire(&fs.PathError{Op: "read", Path: read.Path, Err: fs.ErrNotExist})}, true
	case i < 0:
		return response{Kind: tree.Missing}, true
	case read.Op == unit.ReadStat:
		// A subfolder is asked of the pool, so that it is prefetched too.
		return response{Kind: parent.Entries[i].Kind}, parent.Entries[i].Kind != tree.Dir
	}
	content, sent := parent.Contents[name]
	return response{Content: content}, sent
}
