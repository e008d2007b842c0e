package crd

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// Pack is a field that may hold CRDs. Helm does not upgrade a chart's crds/, so charts put them into a ConfigMap,
// often compressed, and have a Job apply that.
type Pack struct {
	At object.Node
	// unused is set when no workload takes the field.
	unused bool
	// documents holds the texts that name the kind of CRDs. They are large, so each is parsed when asked for.
	documents func() []document
}

type document struct {
	text []byte
	crds func() []*object.Object
}

// The starts of gzip and bzip2 in base64.
const gzipStart, bzip2Start = "H4sI", "Qlpo"

// PacksIn finds the packs in some objects. Their users are sought among neighbours.
func PacksIn(objects, neighbours []*object.Object) (packs []*Pack) {
	for _, o := range objects {
		if !mayHoldPack(o) {
			continue
		}
		isUsed := sync.OnceValue(func() bool { return isTaken(o, neighbours) })
		// Each object gets one allowance, however many archives it holds.
		count := 0
		o.Root().Walk(func(field object.Node) bool {
			if isPack(field) {
				count++
				pack := &Pack{At: field, unused: !isUsed()}
				pack.documents = sync.OnceValue(func() []document {
					return pack.split(contentOf(field, maxUnpacked/count))
				})
				packs = append(packs, pack)
			}
			return !isCRD(field)
		})
	}
	return packs
}

func mayHoldPack(o *object.Object) bool {
	has := func(text string) bool { return bytes.Contains(o.JSON, []byte(text)) }
	return o.Kind != schema.CRDKind && (o.Is("", "Secret") || has(schema.CRDKind) ||
		o.Is("", "ConfigMap") && (has(`"binaryData"`) || has(`"`+gzipStart) || has(`"`+bzip2Start)))
}

func isCRD(n object.Node) bool {
	return n.Map()["kind"] == schema.CRDKind && n.Map()["apiVersion"] == "apiextensions.k8s.io/v1" &&
		n.Get("spec", "versions").IsList()
}

func isPack(field object.Node) bool {
	text := field.Str()
	if strings.HasPrefix(text, gzipStart) || strings.HasPrefix(text, bzip2Start) || isCRD(field) {
		return true
	}
	const shortestCRD = 150
	if len(text) >= shortestCRD && isBase64(field) {
		plain, _ := base64.StdEncoding.DecodeString(text)
		text = string(plain)
	}
	return strings.Contains(text, schema.CRDKind) && strings.Contains(text, "openAPIV3Schema")
}

func isBase64(field object.Node) bool {
	top := field.Path()[0].Key
	return top == "binaryData" || top == "data" && field.Object.Is("", "Secret")
}

// isTaken reports whether the object is a workload, or one names it.
func isTaken(o *object.Object, neighbours []*object.Object) bool {
	name := []byte(strconv.Quote(o.Name))
	return o.PodTemplate().Exists() || slices.ContainsFunc(neighbours, func(other *object.Object) bool {
		return bytes.Contains(other.JSON, name) && bytes.Contains(other.PodTemplate().Get("spec").JSON(), name)
	})
}

// maxUnpacked is several times the CRDs of the Prometheus operator, which are among the largest.
const maxUnpacked = 32 << 20

// contentOf returns a field's text, unpacked. An archive that is damaged or too large has none.
func contentOf(field object.Node, room int) []byte {
	text := field.Str()
	if field.IsMap() {
		return field.JSON()
	}
	reader := base64.NewDecoder(base64.StdEncoding, strings.NewReader(text))
	switch {
	case strings.HasPrefix(text, gzipStart):
		var err error
		if reader, err = gzip.NewReader(reader); err != nil {
			return nil
		}
	case strings.HasPrefix(text, bzip2Start):
		reader = bzip2.NewReader(reader)
	case !isBase64(field):
		return []byte(text)
	}
	content, err := io.ReadAll(io.LimitReader(reader, int64(room)+1))
	if err != nil || len(content) > room {
		return nil
	}
	bounds := tree.UntarOptions{MaxSize: maxUnpacked, MaxFileSize: maxUnpacked}
	files, err := tree.Untar(bytes.NewReader(content), bounds)
	if err != nil {
		return content
	}
	var joined []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		joined = append(append(joined, files[name]...), "\n---\n"...)
	}
	return joined
}

// separator also matches the lines around a here-document, in which a Job's script can hold a manifest.
var separator = regexp.MustCompile(`^(---|[A-Z]+\s*$|[^\s#].*<<-? ?['"]?[A-Z]+\b)`)

func (p *Pack) split(content []byte) (documents []document) {
	start, end := 0, 0
	finish := func() {
		if text := content[start:end]; bytes.Contains(text, []byte(schema.CRDKind)) {
			crds := sync.OnceValue(func() []*object.Object { return p.read(text) })
			documents = append(documents, document{text, crds})
		}
	}
	for line := range bytes.Lines(content) {
		if line[0] != ' ' && separator.Match(line) {
			finish()
			start = end + len(line)
		}
		end += len(line)
	}
	finish()
	return documents
}

func (p *Pack) read(text []byte) (crds []*object.Object) {
	holder := p.At.Object
	origin := object.Origin{Path: holder.Origin.Path, Remote: holder.Origin.Remote, Unused: p.unused}
	// Text that is no manifest defines nothing.
	objects, _ := object.Decode(text, origin)
	for _, o := range objects {
		if isCRD(o.Root()) {
			crds = append(crds, o.Placed(holder.Unit, holder.Cluster, ""))
		}
	}
	return crds
}

// CRDs lists all that the pack holds.
func (p *Pack) CRDs() (crds []*object.Object) {
	for _, d := range p.documents() {
		crds = append(crds, d.crds()...)
	}
	return crds
}

// CRD returns the pack's definition of a kind, or nil.
func (p *Pack) CRD(group, kind string) *object.Object {
	wanted := &object.Object{ID: object.ID{Group: group, Kind: kind}}
	defines := func(crd *object.Object) bool { return schema.Defines(crd, wanted) }
	for _, d := range p.documents() {
		if !bytes.Contains(d.text, []byte(group)) || !bytes.Contains(d.text, []byte(kind)) {
			continue
		}
		if crd := find.First(d.crds(), defines); crd != nil {
			return crd
		}
	}
	return nil
}
