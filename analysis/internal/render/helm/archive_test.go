package helm_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/render/helm"
	"github.com/leadline-bot/leadline/config"
)

const chartFile = "{apiVersion: v2, name: shop, version: 1.0.0}"

// pack makes a tar.gz archive of names and contents, in turn.
// The content "hole" gives a sparse file of 30 KiB, of which the archive holds nothing.
func pack(t *testing.T, files ...string) []byte {
	var plain, packed bytes.Buffer
	entries := tar.NewWriter(&plain)
	for i := 0; i < len(files); i += 2 {
		header := &tar.Header{Name: files[i], Size: int64(len(files[i+1]))}
		if files[i+1] == "hole" {
			header.Size = 0
			// The writer drops the records of sparse files, so they get their real names afterwards.
			header.PAXRecords = map[string]string{
				"NOT.sparse.size": "30720", "NOT.sparse.numblocks": "1", "NOT.sparse.map": "30720,0",
			}
		}
		err := entries.WriteHeader(header)
		_, writeErr := entries.Write([]byte(files[i+1])[:header.Size])
		if err := errors.Join(err, writeErr, entries.Flush()); err != nil {
			t.Fatal(err)
		}
	}
	compressed := gzip.NewWriter(&packed)
	_, err := compressed.Write(bytes.ReplaceAll(plain.Bytes(), []byte("NOT.sparse"), []byte("GNU.sparse")))
	if err := errors.Join(err, compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

type limitedEnv struct {
	unittest.Env
	limits config.Limits
}

func (e limitedEnv) Limits() config.Limits { return e.limits.WithDefaults() }

func renderPackaged(packed []byte, limits config.Limits) *unit.Result {
	env := limitedEnv{unittest.Env{Tree: tree.FromMap(map[string][]byte{"shop.tgz": packed})}, limits}
	return helm.Spec{Release: unit.Release{Dir: "shop.tgz"}}.Render(env)
}

func TestPackagedChartIsBounded(t *testing.T) {
	const (
		failed, errored = unit.StatusFailed, unit.StatusError
		tooLarge        = "shop.tgz: the chart unpacks to more than 64 KiB (limit chartSize)"
		outside         = "lies outside the chart's folder"
	)
	chartWith := func(files ...string) []byte { return pack(t, append(files, "shop/Chart.yaml", chartFile)...) }
	zeros := strings.Repeat("\x00", 30<<10)
	var empties []string
	for i := range 200 {
		empties = append(empties, fmt.Sprint("shop/", i), "")
	}
	for name, c := range map[string]struct {
		packed []byte
		status unit.Status
		reason string
	}{
		"large files":  {chartWith("shop/a", zeros, "shop/b", zeros, "shop/c", zeros), errored, tooLarge},
		"many headers": {chartWith(empties...), errored, tooLarge},
		"sparse files": {chartWith("shop/a", "hole", "shop/b", "hole", "shop/c", "hole"), errored, tooLarge},
		"one file":     {chartWith("shop/a", zeros+zeros), errored, "shop.tgz/a is over the fileSize limit of 32 KiB"},
		"long path":    {chartWith("shop/"+strings.Repeat("a/", 2048)+"a", "x"), failed, outside},
		"parent":       {chartWith("../out", "x"), failed, outside},
		"absolute":     {chartWith("/out", "x"), failed, outside},
		"other folder": {chartWith("shop/../other/out", "x"), failed, outside},
		"backslashes":  {chartWith(`shop\..\..\out`, "x"), failed, outside},
		"no folder":    {chartWith("out", "x"), failed, `shop.tgz: not a packaged chart: "out" ` + outside},
		"cut off":      {chartWith()[:60], failed, "shop.tgz: not a packaged chart: unexpected EOF"},
		"not gzip":     {[]byte(chartFile), failed, "shop.tgz: not a packaged chart: gzip: invalid header"},
	} {
		result := renderPackaged(c.packed, config.Limits{ChartSize: 64 << 10, FileSize: 32 << 10})
		if result.Status() != c.status || !strings.Contains(result.Stop.Reason, c.reason) {
			t.Errorf("%s: got %s %v, want %s with %q", name, result.Status(), result.Stop, c.status, c.reason)
		}
	}
}

func TestPackagedChartMayLieInAnyFolder(t *testing.T) {
	for _, folder := range []string{"shop/", "other/", "./"} {
		packed := pack(t, folder+"Chart.yaml", chartFile, folder+"templates/a.yaml", configMap+"  out: packed")
		if got := printed(t, renderPackaged(packed, config.Limits{})); got != "packed" {
			t.Errorf("%s: got %q", folder, got)
		}
		if result := renderPackaged(packed, config.Limits{FileSize: 8}); result.Status() != unit.StatusError {
			t.Errorf("%s: the archive is remembered although the limit is lower: %v", folder, result.Stop)
		}
	}
}
