package render

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/cachefile"
)

// keptPerSpec is enough for the target and the heads of a few open changes.
const keptPerSpec = 4

// cachedRender is a result with the reads that led to it, and a digest of what each read returned.
type cachedRender struct {
	Reads   []unit.Read
	Digests []string
	// Encoded is the result on disk. It is decoded only when the reads match.
	Encoded []byte

	result *unit.Result
}

func (e *cachedRender) decode() error {
	var result unit.Result
	if err := gob.NewDecoder(bytes.NewReader(e.Encoded)).Decode(&result); err != nil {
		return err
	}
	result.Reads = e.Reads
	e.result = &result
	return nil
}

func (e *cachedRender) encode() error {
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

func (c diskCache) load(key specKey) []*cachedRender {
	var entries []*cachedRender
	if !cachefile.Load(c.folder, fmt.Sprintf("%x", key), &entries) {
		return nil
	}
	return entries
}

// store keeps the last of entries, which is new, and the latest of those already on disk.
func (c diskCache) store(key specKey, entries []*cachedRender) {
	fresh := entries[len(entries)-1]
	if !c.folder.Keeps() || fresh.encode() != nil {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(entries), func(known *cachedRender) bool { return known.Encoded == nil })
	cachefile.Store(c.folder, fmt.Sprintf("%x", key), kept[max(0, len(kept)-keptPerSpec):])
}
