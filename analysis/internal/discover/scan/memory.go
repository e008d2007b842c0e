package scan

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/render/cachefile"
)

// Memory remembers what files say by their content, across trees and reviews. It is safe for concurrent use.
type Memory struct {
	folder cachefile.Folder
	name   string

	mu      sync.Mutex
	stored  remembered
	used    remembered
	learned bool
}

type remembered struct {
	Facts map[string]facts
	Links map[string]links
}

// OpenMemory loads what earlier reviews of a repository learned.
func OpenMemory(cacheDir, repository string) *Memory {
	m := &Memory{
		folder: cachefile.In(cacheDir, "scans", ""),
		name:   fmt.Sprintf("%x", sha256.Sum256([]byte(repository))),
		used:   remembered{Facts: map[string]facts{}, Links: map[string]links{}},
	}
	if !cachefile.Load(m.folder, m.name, &m.stored) {
		m.stored = remembered{}
	}
	return m
}

// Save keeps what this review used, and what earlier ones did while that is not much more.
func (m *Memory) Save() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.learned {
		return
	}
	if len(m.stored.Facts) < 2*len(m.used.Facts) {
		maps.Copy(m.used.Facts, m.stored.Facts)
		maps.Copy(m.used.Links, m.stored.Links)
	}
	cachefile.Store(m.folder, m.name, m.used)
}

func (m *Memory) facts(files *tree.Tree, file string) facts {
	found, err := recall(m, m.used.Facts, m.stored.Facts, "", files, file, readFacts)
	if err != nil {
		// It could hold anything.
		return facts{Words: []string{AnyKind}, Manifest: files.Stat(file) == tree.File}
	}
	return found
}

// links reads a file in one of its roles.
func (m *Memory) links(files *tree.Tree, file, role string, read func([]byte) links) links {
	found, err := recall(m, m.used.Links, m.stored.Links, role, files, file, read)
	if err != nil {
		return links{Unread: true}
	}
	return found
}

// recall keeps nothing of a read that fails, since the next review may be able to read the file.
func recall[T any](
	m *Memory, used, stored map[string]T, role string, files *tree.Tree, file string, learn func([]byte) T,
) (T, error) {
	key := role + files.BlobID(file)
	m.mu.Lock()
	defer m.mu.Unlock()
	value, known := used[key]
	if known {
		return value, nil
	}
	if value, known = stored[key]; !known {
		content, err := files.ReadFile(file)
		if err != nil {
			return value, err
		}
		value, m.learned = learn(content), true
	}
	used[key] = value
	return value, nil
}
