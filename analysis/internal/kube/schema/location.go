package schema

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// catalogue is the public collection of schemas for custom kinds. In `schemas`, "default" stands for it.
const catalogue = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main/{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

// Located returns the first schema for an object's kind in the configured locations, or nil.
func (f *Finder) Located(o *object.Object) *Definition {
	if !dnsName.valid(o.Group) || !dnsLabel.valid(o.Version()) || !dnsLabel.valid(strings.ToLower(o.Kind)) {
		return nil
	}
	locations := f.locations
	if locations == nil {
		locations = []string{catalogue}
	}
	for _, location := range locations {
		if location == "default" {
			location = catalogue
		}
		address := expand(location, o, f.Release(o))
		definition, asked := f.located[address]
		if !asked {
			var err error
			definition, err = f.read(address, location == catalogue)
			// The catalogue is a courtesy: a kind that it cannot serve is named as unchecked, which says enough.
			if err != nil && location != catalogue {
				f.note(fmt.Sprintf("The schema of %s at %s was not used: %v.", o.Kind, address, err))
			}
			f.located[address] = definition
		}
		if definition != nil {
			return definition
		}
	}
	return nil
}

var variable = regexp.MustCompile(`\{\{\s*\.(\w+)\s*\}\}`)

// expand fills in kubeconform's variables. A location that names no file is a folder in kubeconform's layout.
func expand(location string, o *object.Object, release Release) string {
	if !strings.HasSuffix(location, "json") && !strings.HasSuffix(location, ".yaml") && !strings.HasSuffix(location, ".yml") {
		location = strings.TrimSuffix(location, "/") + "/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}/{{.ResourceKind}}{{.KindSuffix}}.json"
	}
	shortGroup, _, _ := strings.Cut(o.Group, ".")
	values := map[string]string{
		"Group": o.Group, "ResourceKind": strings.ToLower(o.Kind), "ResourceAPIVersion": o.Version(), "KindSuffix": "-" + shortGroup + "-" + o.Version(),
		"StrictSuffix": "-strict", "NormalizedKubernetesVersion": "v" + release.String() + ".0",
	}
	return variable.ReplaceAllStringFunc(location, func(written string) string {
		if value, known := values[variable.FindStringSubmatch(written)[1]]; known {
			return value
		}
		return written
	})
}

// read returns nil and no error where a location has no schema for the kind.
func (f *Finder) read(address string, public bool) (*Definition, error) {
	if strings.Contains(address, "{{") {
		return nil, errors.New("kubeconform has no such variable")
	}
	content, err := f.open(address)
	var stop *unit.Stop
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.As(err, &stop) && stop.Status == unit.StatusFailed:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return FromJSONSchema(content, public)
}

// open reads a file of the repository at head, so that a schema and its objects can change together.
func (f *Finder) open(address string) ([]byte, error) {
	if !strings.Contains(address, "://") {
		return f.head.Tree().ReadFile(path.Clean(address))
	}
	files, err := f.head.Open(unit.Source{Kind: unit.Download, URL: address})
	if err != nil {
		return nil, err
	}
	return files.ReadFile(unit.DownloadName)
}
