package definitions

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// catalogue is the public collection of schemas for custom kinds. In `schemas`, "default" stands for it.
const catalogue = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main/" +
	"{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

// schemaFile is a path in a revision, or a URL.
type schemaFile struct {
	revision    model.Revision
	address     string
	inCatalogue bool
}

// readResult has neither field set where there is no such file.
type readResult struct {
	definition *schema.Definition
	err        error
}

// schemaFiles keeps an error and writes no note. The run that asks first may be one whose notes are dropped.
var schemaFiles = &rules.Shared[schemaFile, readResult]{Name: "the files of `schemas`", Do: schemaFile.read}

// FromLocations returns the first schema for an object's kind in the configured locations, or nil.
func (f *Finder) FromLocations(o *object.Object) *schema.Definition {
	if !safeInAddress(o) {
		return nil
	}
	locations := f.pass.Config.Schemas
	if locations == nil {
		locations = []string{catalogue}
	}
	for _, location := range locations {
		if location == "default" {
			location = catalogue
		}
		address, inCatalogue := expand(location, o, f.Release(o)), location == catalogue
		result := schemaFiles.Get(f.pass, schemaFile{f.pass.Head, address, inCatalogue})
		// A failure of the catalogue needs no note, since the report names the kind as unchecked.
		if result.err != nil && !inCatalogue && !f.asked[address] {
			f.pass.Note(fmt.Sprintf("The schema of %s at %s was not used: %v.", o.Kind, address, result.err))
		}
		f.asked[address] = true
		if result.definition != nil {
			return result.definition
		}
	}
	return nil
}

// safeInAddress reports whether an object's group, version and kind are DNS names, which cannot redirect a path or URL.
func safeInAddress(o *object.Object) bool {
	return len(validation.IsDNS1123Subdomain(o.Group)) == 0 &&
		len(validation.IsDNS1123Label(o.Version())) == 0 &&
		len(validation.IsDNS1123Label(strings.ToLower(o.Kind))) == 0
}

var (
	variable  = regexp.MustCompile(`\{\{\s*\.(\w+)\s*\}\}`)
	namesFile = regexp.MustCompile(`(json|\.ya?ml)$`)
)

// folderLayout is where kubeconform looks for a schema in a folder.
const folderLayout = "/{{.NormalizedKubernetesVersion}}-standalone{{.StrictSuffix}}" +
	"/{{.ResourceKind}}{{.KindSuffix}}.json"

// expand fills in kubeconform's variables. A location that names no file is a folder.
func expand(location string, o *object.Object, release schema.Release) string {
	if !namesFile.MatchString(location) {
		location = strings.TrimSuffix(location, "/") + folderLayout
	}
	shortGroup, _, _ := strings.Cut(o.Group, ".")
	values := map[string]string{
		"Group":                       o.Group,
		"ResourceKind":                strings.ToLower(o.Kind),
		"ResourceAPIVersion":          o.Version(),
		"KindSuffix":                  "-" + shortGroup + "-" + o.Version(),
		"StrictSuffix":                "-strict",
		"NormalizedKubernetesVersion": "v" + release.String() + ".0",
	}
	return variable.ReplaceAllStringFunc(location, func(written string) string {
		if value, known := values[variable.FindStringSubmatch(written)[1]]; known {
			return value
		}
		return written
	})
}

func (s schemaFile) read() readResult {
	if strings.Contains(s.address, "{{") {
		return readResult{err: errors.New("kubeconform has no such variable")}
	}
	content, err := s.content()
	var stop *unit.Stop
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.As(err, &stop) && stop.Status == unit.StatusFailed:
		return readResult{}
	case err != nil:
		return readResult{err: err}
	}
	definition, err := schema.FromJSONSchema(content, s.inCatalogue)
	return readResult{definition, err}
}

// content reads a path from the revision that is checked, so that a schema and its objects can change together.
func (s schemaFile) content() ([]byte, error) {
	if !strings.Contains(s.address, "://") {
		return s.revision.Tree().ReadFile(path.Clean(s.address))
	}
	files, err := s.revision.Open(unit.Source{Kind: unit.Download, URL: s.address})
	if err != nil {
		return nil, err
	}
	return files.ReadFile(unit.DownloadName)
}
