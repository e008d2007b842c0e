package crd

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"strconv"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

const queues = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.a.test},
 spec: {group: a.test, names: {kind: Queue}, versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]}}
`

// queuesInBzip2 is that text, since Go has no writer for the format.
const queuesInBzip2 = "QlpoOTFBWSZTWUaMdqUAAGVfgAAQQAWoUCwgeQo/+/9qMAC6kRT01NAGjJkAABoBhoZDTJoBiGmmjQ0YNAkjyRiGja" +
	"g0aGmJ6nqJN5BCMGqIZBdXnNFzKIx+iOPcUZU4Fg0Cbc7pcuV13DqhrY+AxufHSxHadCgBS5AWZubQKey3yHc4GIKh" +
	"QyUQHYaRhaXDRucI7ByJlCsFrJgyLBAHRpsmj4B7pUllWEdBTVToN+tJ1ip1R20TklglKoNbJS/GMWckzL8XckU4UJ" +
	"BGjHal"

func encoded(content []byte) string { return base64.StdEncoding.EncodeToString(content) }

func gzipped(t testing.TB, content []byte) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(content); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return encoded(packed.Bytes())
}

func archived(t *testing.T, text string) []byte {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.WriteHeader(&tar.Header{Name: "crds/a.yaml", Size: int64(len(text))}); err != nil {
		t.Fatal(err)
	}
	if _, err := writer.Write([]byte(text)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

func holder(kind, field, text string) string {
	return "{apiVersion: v1, kind: " + kind + ", metadata: {name: crds}, " +
		field + ": {a: " + strconv.Quote(text) + "}}"
}

func job(spec string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: crds}, spec: {template: {spec: {" + spec + "}}}}"
}

func queuesIn(t *testing.T, manifests ...string) *object.Object {
	t.Helper()
	objects, err := object.Decode([]byte(strings.Join(manifests, "\n---\n")), object.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	for _, pack := range PacksIn(objects, objects) {
		if crd := pack.CRD("a.test", "Queue"); crd != nil {
			return crd
		}
	}
	return nil
}

func TestPackedDefinitionsAreFound(t *testing.T) {
	mounts := job("volumes: [{configMap: {name: crds}}]")
	for name, manifest := range map[string]string{
		"plain":    holder("ConfigMap", "data", "a: [\n---\n"+queues),
		"list":     holder("ConfigMap", "data", "{apiVersion: v1, kind: List, items: ["+queues+"]}"),
		"secret":   holder("Secret", "data", encoded([]byte(queues))),
		"binary":   holder("ConfigMap", "binaryData", encoded([]byte(queues))),
		"gzip":     holder("ConfigMap", "data", gzipped(t, []byte(queues))),
		"tar":      holder("ConfigMap", "binaryData", gzipped(t, archived(t, queues))),
		"bzip2":    holder("ConfigMap", "binaryData", queuesInBzip2),
		"template": "{apiVersion: a.test/v1, kind: Template, metadata: {name: crds}, objects: [" + queues + "]}",
	} {
		if crd := queuesIn(t, manifest, mounts); crd == nil || crd.Origin.Unused {
			t.Errorf("%s: got %v, want one that is used", name, crd)
		}
		if crd := queuesIn(t, manifest, job("")); crd == nil || !crd.Origin.Unused {
			t.Errorf("%s: got %v, want one that is unused", name, crd)
		}
	}
	script := strconv.Quote("set -e\ncat <<'EOF' | kubectl apply -f -\n" + queues + "EOF\necho done")
	if crd := queuesIn(t, job("containers: [{args: ["+script+"]}]")); crd == nil || crd.Origin.Unused {
		t.Errorf("script: got %v", crd)
	}
}

func TestOtherTextDefinesNothing(t *testing.T) {
	for name, text := range map[string]string{
		"another group": strings.Replace(queues, "group: a.test", "group: b.test", 1),
		"damaged":       gzipped(t, []byte(queues))[:60],
		"too large":     gzipped(t, append([]byte(queues), bytes.Repeat([]byte("\n"), maxUnpacked)...)),
	} {
		if crd := queuesIn(t, holder("ConfigMap", "data", text)); crd != nil {
			t.Errorf("%s defines %s", name, crd.Name)
		}
	}
}

func FuzzPack(f *testing.F) {
	for _, text := range []string{queues, queuesInBzip2, gzipped(f, []byte(queues))} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		content := map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"a": text}}
		o, err := object.New(content, object.Origin{})
		if err != nil {
			t.Fatal(err)
		}
		for _, pack := range PacksIn([]*object.Object{o}, nil) {
			for _, crd := range pack.CRDs() {
				if !isCRD(crd.Root()) {
					t.Errorf("%s is no CRD", crd.ID)
				}
			}
		}
	})
}
