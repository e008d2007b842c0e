package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// MaxFileSize bounds one file.
const MaxFileSize = 1 << 20

// anyKind is the key of what holds for every kind of a group.
const anyKind = "*"

// File is what is known of one API group.
type File struct {
	Group string
	// Sources lists the manuals and code that it was written from.
	Sources []string
	kinds   map[string]*Entry
	// extends adds to the kinds of other groups, as when an operator reads an Ingress's annotations.
	extends map[GroupKind]*Entry
}

// document is a file as it is written. A key can name several kinds, and a kind can be in several keys.
type document struct {
	Group   string            `yaml:"group"`
	Sources []string          `yaml:"sources"`
	Kinds   map[string]*Entry `yaml:"kinds"`
	Extends map[string]*Entry `yaml:"extends"`
	// SameAs names a built-in group that this one is another name for.
	SameAs string `yaml:"sameAs"`
}

// Example is a change that shows an entry at work. A file's second document lists them.
type Example struct {
	// Change is a manifest whose lines start with " ", with "-" if only base has them, or "+" if only head does.
	Change string `yaml:"change"`
	// Finds lists a part of the message of each finding. Base must give none.
	Finds Texts `yaml:"finds"`
}

// Parse reads a file, without its examples.
func Parse(content []byte) (*File, error) {
	var written document
	if err := decode(content, &written); err != nil {
		return nil, err
	}
	if written.SameAs != "" {
		group, original := written.Group, builtInText(written.SameAs)
		if written = (document{}); original == nil || decode(original, &written) != nil {
			return nil, errors.New("`sameAs` names no group that is built in")
		}
		written.Group, written.Extends = group, nil
	}
	return written.resolve()
}

// Examples reads a file's examples.
func Examples(content []byte) (examples []Example, err error) {
	return examples, decode(content, new(yaml.Node), &examples)
}

// decode reads the first documents. Those that are absent stay empty.
func decode(content []byte, documents ...any) error {
	if len(content) > MaxFileSize {
		return fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	for _, into := range documents {
		if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

func (d document) resolve() (*File, error) {
	if len(d.Kinds)+len(d.Extends) == 0 {
		return nil, errors.New("it lists no `kinds`")
	}
	f := &File{Group: d.Group, Sources: d.Sources, kinds: map[string]*Entry{}, extends: map[GroupKind]*Entry{}}
	for key := range d.Kinds {
		for _, kind := range splitList(key) {
			f.kinds[kind] = &Entry{}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(d.Kinds)) {
		entry := cmp.Or(d.Kinds[key], &Entry{})
		if err := f.complete(entry); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		for _, kind := range splitList(key) {
			f.kinds[kind] = f.kinds[kind].with(entry)
		}
	}
	for kind, entry := range f.kinds {
		if kind != anyKind {
			f.kinds[kind] = entry.with(f.kinds[anyKind]).with(&Entry{Scope: Namespaced})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(d.Extends)) {
		entry := cmp.Or(d.Extends[key], &Entry{})
		if err := f.complete(entry); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		for _, name := range splitList(key) {
			kind := parseKind(name)
			added := &Entry{
				References: entry.References, Makes: entry.Makes, Checks: entry.Checks, Formats: entry.Formats,
			}
			f.extends[kind] = added.with(f.extends[kind])
		}
	}
	return f, nil
}

// Entries returns all that the file says, by kind.
func (f *File) Entries() map[GroupKind]*Entry {
	entries := maps.Clone(f.extends)
	for kind, entry := range f.kinds {
		entries[GroupKind{f.Group, kind}] = entry
	}
	return entries
}

// entry returns what the file says of a kind of its own group, or nil.
func (f *File) entry(kind string) *Entry {
	if f == nil {
		return nil
	}
	return cmp.Or(f.kinds[kind], f.kinds[anyKind])
}
