package source

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

const provenanceLayer = "application/vnd.cncf.helm.chart.provenance.v1.prov"

// push gives the site's OCI repository shop a tag, whose layers are these media types and contents, in turn.
func (s *site) push(tag string, layers ...string) {
	var manifest ocispec.Manifest
	for i := 0; i < len(layers); i += 2 {
		layer := content.NewDescriptorFromBytes(layers[i], []byte(layers[i+1]))
		manifest.Layers = append(manifest.Layers, layer)
		s.put("/v2/shop/blobs/"+layer.Digest.String(), layers[i+1])
	}
	s.handle("/v2/shop/manifests/"+tag, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
		_ = json.NewEncoder(w).Encode(manifest)
	})
}

func (s *site) registry() unit.Source {
	return unit.Source{Kind: unit.Chart, URL: strings.Replace(s.URL, "http", "oci", 1) + "/shop", PlainHTTP: true}
}

func TestARegistryAndItsMirrorFolderChooseTheSameTag(t *testing.T) {
	s, folder := newSite(t), t.TempDir()
	tags := []string{"1.0.0", "v1.1.0", "1.2.0-rc.1", "1.3.0_build.7", "2.0.0"}
	for _, tag := range tags {
		version := versionOfTag(tag)
		s.push(tag, helmChartLayer, chartArchive(version))
		writeFile(filepath.Join(folder, "shop-"+version+".tgz"), chartArchive(version))
	}
	s.put("/v2/shop/tags/list", string(must(json.Marshal(map[string][]string{"tags": tags}))))
	mirrors := []config.Mirror{{URL: s.registry().URL, Place: folder}}
	at := func(source unit.Source) unit.Source {
		source.Kind, source.URL, source.PlainHTTP = unit.Chart, s.registry().URL, true
		return source
	}
	for _, options := range []Options{{}, {Sources: config.Sources{Mirrors: mirrors}}} {
		f := fetcher(t, options)
		for source, version := range map[unit.Source]string{
			{Ref: "v1.1.0"}:                             "v1.1.0",
			{Ref: "1.3.0_build.7"}:                      "1.3.0+build.7",
			{Range: "1.3.0+build.7"}:                    "1.3.0+build.7",
			{Range: "1.1.0", Search: true}:              "v1.1.0",
			{Range: "1.x"}:                              "1.3.0+build.7",
			{Range: ">=1.0.0-0", TagFilter: ".*-rc.*"}:  "1.2.0-rc.1",
			{Range: "*", TagFilter: "_build"}:           "1.3.0+build.7",
			{Ref: "1.0.0", Layer: helmChartLayer}:       "1.0.0",
			{Ref: "1.0.0", TagFilter: "nothing has it"}: "1.0.0",
		} {
			wantVersion(t, f, at(source), version)
		}
		for source, reason := range map[unit.Source]string{
			{Ref: "1.1.0"}:                              "there is one named v1.1.0",
			{Range: "1.1.0"}:                            "there is one named v1.1.0",
			{Range: "v1.0.0"}:                           "there is one named 1.0.0",
			{Range: "1.0"}:                              "there is one named 1.0.0",
			{Ref: "3.0.0"}:                              "no version matches 3.0.0",
			{Range: "*", TagFilter: "beta"}:             "no version matches the filter beta",
			{Range: "*", TagFilter: "*-rc"}:             "not a regular expression",
			{Ref: "1.0.0", Layer: helmChartLayer + "x"}: "no layer of the type",
		} {
			wantStop(t, f, at(source), failed, reason)
		}
	}
}

func TestTheLayerIsChosenByItsType(t *testing.T) {
	s, f := newSite(t), fetcher(t, Options{})
	s.push("signed", provenanceLayer, "signature", helmChartLayer, chartArchive("1.0.0"))
	s.push("latest", "application/x-docs", pack("which", "docs"), "application/x-config", pack("which", "config"))
	chart := s.registry()
	chart.Ref = "signed"
	wantVersion(t, f, chart, "1.0.0")
	chart.Layer = unit.FirstLayer
	wantStop(t, f, chart, failed, "set layerSelector.mediaType")
	chart.Layer = helmChartLayer
	wantVersion(t, f, chart, "1.0.0")

	artifact := s.registry()
	artifact.Kind = unit.Artifact
	wantFile(t, f, artifact, "which", "docs")
	artifact.Layer = "application/x-config"
	wantFile(t, f, artifact, "which", "config")
	artifact.Layer = "application/x-other"
	wantStop(t, f, artifact, failed, "no layer of the type application/x-other")
}

func TestARangeChoosesAmongTheTagsWithItsPrefix(t *testing.T) {
	known := refs{
		"refs/tags/1.9.0": "plain", "refs/tags/cart/1.8.0": "cart",
		"refs/tags/shop/1.0.0": "old", "refs/tags/shop/v1.2.0": "new", "refs/tags/shop/2.0.0": "next",
	}
	for prefix, want := range map[string]string{"": "plain", "shop/": "new", "none/": ""} {
		got, err := known.find(unit.Source{Kind: unit.Git, Range: "1.*", TagPrefix: prefix})
		if got != want || (err != nil) != (want == "") {
			t.Errorf("the prefix %q gives %q (%v), want %q", prefix, got, err, want)
		}
	}
}
