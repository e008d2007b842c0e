package render

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/cachefile"
	"github.com/leadline-bot/leadline/config"
)

// keptPerSpec is enough for the target and the heads of a few open changes.
const keptPerSpec = 4

// entry is a result with the reads that led to it.
type entry struct {
	Reads   []unit.Read
	Digests []string
	// Encoded is the result on disk. It is decoded only when the reads match.
	Encoded []byte

	result *unit.Result
}

func (e *entry) decode() error {
	var result unit.Result
	if err := gob.NewDecoder(bytes.NewReader(e.Encoded)).Decode(&result); err != nil {
		return err
	}
	result.Reads = e.Reads
	e.result = &result
	return nil
}

func (e *entry) encode() error {
	withoutReads := *e.result
	withoutReads.Reads = nil
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(&withoutReads)
	e.Encoded = encoded.Bytes()
	return err
}

// diskCache holds one file for each spec, with its latest results.
type diskCache struct {
	folder cachefile.Folder
}

func newDiskCache(dir string, limits config.Limits) *diskCache {
	return &diskCache{folder: cachefile.In(dir, "renders", fmt.Sprint(limits))}
}

func (c *diskCache) load(key specKey) []*entry {
	var entries []*entry
	if !cachefile.Load(c.folder, fmt.Sprintf("%x", key), &entries) {
		return nil
	}
	return entries
}

// store keeps the last of entries, which is new, and the latest of those already on disk.
func (c *diskCache) store(key specKey, entries []*entry) {
	fresh := entries[len(entries)-1]
	if !c.folder.Keeps() || fresh.encode() != nil {
		return
	}
	var kept []*entry
	for _, known := range entries {
		if known.Encoded != nil {
			kept = append(kept, known)
		}
	}
	cachefile.Store(c.folder, fmt.Sprintf("%x", key), kept[max(0, len(kept)-keptPerSpec):])
}
