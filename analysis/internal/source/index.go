package source

import (
	"bytes"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// indexedChart is one version of a chart in a Helm repository's index.
type indexedChart struct {
	Version string
	Digest  string
	URLs    []string
}

func (f *Fetcher) findInIndex(index []byte, name, wanted string) (indexedChart, error) {
	releases, err := f.releasesOf(index, name)
	if err != nil {
		return indexedChart{}, err
	}
	var versions []string
	releases = slices.DeleteFunc(releases, func(release indexedChart) bool { return len(release.URLs) == 0 })
	for _, release := range releases {
		versions = append(versions, release.Version)
	}
	if versions == nil {
		return indexedChart{}, unit.Failed("the repository has no chart named %s", name)
	}
	version, err := pickVersion(versions, wanted)
	if err != nil {
		return indexedChart{}, err
	}
	return releases[slices.Index(versions, version)], nil
}

// releasesOf parses only the chart's own part of an index where it can, as a whole one takes seconds.
func (f *Fetcher) releasesOf(index []byte, name string) ([]indexedChart, error) {
	var parsed struct{ Entries map[string][]indexedChart }
	part, plain := partOfIndex(index, name)
	if plain && f.fileLimit.check("", int64(len(part))) == nil && yaml.Unmarshal(part, &parsed.Entries) == nil {
		return parsed.Entries[name], nil
	}
	unmarshal := json.Unmarshal
	if !json.Valid(index) {
		if err := f.fileLimit.check("the index", int64(len(index))); err != nil {
			return nil, err
		}
		unmarshal = yaml.Unmarshal
	}
	if unmarshal(index, &parsed) != nil || parsed.Entries == nil {
		return nil, unit.Errored("the server's index.yaml is not the index of a Helm repository")
	}
	return parsed.Entries[name], nil
}

// partOfIndex returns the lines of one chart, which may be none, if the index is laid out as Helm writes it.
func partOfIndex(index []byte, name string) (part []byte, plain bool) {
	_, entries, found := bytes.Cut(index, []byte("\nentries:\n"))
	if !found || indentOf(entries) != 2 {
		return nil, false
	}
	inside := false
	for line := range bytes.Lines(entries) {
		indent, text := indentOf(line), bytes.TrimSpace(line)
		switch {
		case len(text) == 0, text[0] == '#', indent > 2, indent == 2 && text[0] == '-':
			// The line belongs to the same chart as the one before it.
		case indent < 2 || inside:
			return part, true
		default:
			key, _, _ := bytes.Cut(text, []byte(":"))
			inside = string(bytes.Trim(key, `"' `)) == name
		}
		if inside {
			part = append(part, line...)
		}
	}
	return part, true
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
