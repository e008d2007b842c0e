package schema

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"sync"

	"k8s.io/utils/lru"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// CRDKind is the kind of the objects that define custom kinds.
const CRDKind = "CustomResourceDefinition"

// Definition is the schema of one version of a custom kind.
type Definition struct {
	shape *shape
	// doubted lists the codes of faults that may only mean that this schema is older or newer than the cluster's.
	doubted []string
	// aged is set when it comes from a snapshot.
	aged bool
	// unused is set when nothing is seen to apply its CRD, so that all its faults are in doubt.
	unused bool
	// server is nil unless the schema comes from a CRD.
	server  func() *serverValidator
	bundled bool
}

// recentDefinitions keeps schemas by content: reviews ask about the same ones many times, and CEL compiles slowly.
var recentDefinitions = lru.New(64)

func cachedDefinition(content []byte, variant string, read func() *Definition) *Definition {
	key := struct {
		digest  [sha256.Size]byte
		variant string
	}{sha256.Sum256(content), variant}
	if known, found := recentDefinitions.Get(key); found {
		return known.(*Definition)
	}
	definition := read()
	recentDefinitions.Add(key, definition)
	return definition
}

// Custom reports whether an object's kind is one that a CRD must define.
func Custom(o *object.Object) bool {
	_, builtIn := LifecycleOf(o.APIVersion, o.Kind)
	return !builtIn && strings.Contains(o.Group, ".") && o.Group != "apiregistration.k8s.io"
}

// Defines reports whether crd is the CRD of an object's kind.
func Defines(crd, o *object.Object) bool {
	return crd.Kind == CRDKind &&
		crd.Get("spec", "group").Str() == o.Group &&
		crd.Get("spec", "names", "kind").Str() == o.Kind
}

// VersionIn is the item of a CRD's versions with that name. It need not exist.
func VersionIn(crd *object.Object, version string) object.Node {
	versions := crd.Get("spec", "versions")
	return versions.At(object.Path{{Item: true, Index: len(versions.Items()), Name: version}})
}

// FromCRD returns the schema that a CRD gives to a version. It is nil if there is none, or if crd is nil.
func FromCRD(crd *object.Object, version string) *Definition {
	schema := VersionIn(crd, version).Get("schema", "openAPIV3Schema")
	if !schema.IsMap() {
		return nil
	}
	variant, doubted := version, []string(nil)
	if crd.Origin.Snapshot {
		variant, doubted = version+" of a snapshot", []string{"unknown", "enum"}
	} else if crd.Origin.Unused {
		variant = version + " that nothing applies"
	}
	return cachedDefinition(crd.JSON, variant, func() *Definition {
		return &Definition{
			doubted: doubted, aged: crd.Origin.Snapshot, unused: crd.Origin.Unused,
			shape:  shapeOfSchema(object.Wrap(schema.Value), true),
			server: sync.OnceValue(func() *serverValidator { return newServerValidator(schema) }),
		}
	})
}

// FromJSONSchema reads a schema as kubeconform does. A public one may be of another version than the cluster's.
func FromJSONSchema(content []byte, public bool) (*Definition, error) {
	variant, doubted := "own schema", []string(nil)
	if public {
		variant, doubted = "public schema", []string{"unknown", "enum", "required", "syntax", "range"}
	}
	definition := cachedDefinition(content, variant, func() *Definition {
		documents, err := object.Documents(content)
		if err != nil || len(documents) != 1 || !object.WrapJSON(documents[0].JSON).IsMap() {
			return nil
		}
		return &Definition{shape: shapeOfSchema(object.WrapJSON(documents[0].JSON), false), doubted: doubted}
	})
	if definition == nil {
		return nil, errors.New("it is not a JSON schema")
	}
	return definition, nil
}

// Bundled returns the schema of a Flux or Argo CD kind as of a recent release, or nil for any other kind.
func Bundled(apiVersion, kind string) *Definition {
	var s *shape
	for _, t := range fluxTypes[apiVersion] {
		if t.Name() == kind {
			s = shapeOf(t)
		}
	}
	if apiVersion == "argoproj.io/v1alpha1" {
		s = argoShapes()[kind]
	}
	if s == nil {
		return nil
	}
	return &Definition{shape: s, doubted: []string{"unknown"}, bundled: true}
}

// Check returns an object's faults.
func (d *Definition) Check(ctx context.Context, o *object.Object) []Fault {
	return withRemains(o, func(o *object.Object) []Fault { return d.check(ctx, o) })
}

func (d *Definition) check(ctx context.Context, o *object.Object) []Fault {
	c := &checker{release: newestRelease, custom: true, bundled: d.bundled}
	c.walk(&shapedNode{node: o.Root(), shape: d.shape})
	if d.server != nil {
		known := slices.DeleteFunc(slices.Clone(c.faults), func(f Fault) bool {
			return f.Defect != unit.Invalid && f.Defect != unit.OddLabel
		})
		c.faults = append(c.faults, d.server().check(ctx, o, known)...)
		c.metadata(o, dnsName.value)
	} else {
		c.metadata(o, nameOfOtherKind(o).value)
	}
	faults := c.result()
	for i, fault := range faults {
		plainMistake := len(fault.MeantPaths) > 0 || fault.Value != nil
		inMetadata := fault.At.Path().HasPrefix(object.Keys("metadata"))
		if (d.unused || slices.Contains(d.doubted, fault.Code) && !plainMistake) && !inMetadata {
			if faults[i].Doubt = OtherSchema; d.aged {
				faults[i].Doubt = OlderSchema
			}
		}
	}
	return faults
}

// CheckUpdate returns the transition rules that the step from before to after breaks.
func (d *Definition) CheckUpdate(ctx context.Context, before, after *object.Object) []Fault {
	if d.server == nil || d.unused || before.APIVersion != after.APIVersion {
		return nil
	}
	return d.server().checkUpdate(ctx, before, after)
}
