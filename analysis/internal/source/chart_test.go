package source

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

func TestVersionsAndRanges(t *testing.T) {
	versions := []string{"1.2.0", "1.10.0", "1.9.0", "v2.0.0", "2.1.0+build.7", "3.0.0-rc.1"}
	folder := t.TempDir()
	for _, version := range versions {
		writeFile(filepath.Join(folder, "shop-"+version+".tgz"), chartArchive(version))
	}
	writeFile(filepath.Join(folder, "shop-admin-9.0.0.tgz"), chartArchive("9.0.0"))
	online := fetcher(t, Options{})
	mirrored := fetcher(t, Options{Sources: config.Sources{Offline: true, Mirrors: []config.Mirror{
		{URL: "https://charts.example.test/", Place: folder}, {URL: "oci://registry.example.test", Place: folder},
	}}})
	for address, f := range map[string]*Fetcher{
		newSite(t).publish("/charts", versions...) + "/": online,
		"https://charts.example.test":                    mirrored,
		"oci://registry.example.test/any/path":           mirrored,
		"registry.example.test/charts":                   mirrored,
	} {
		for wanted, version := range map[string]string{
			"1.2.0": "1.2.0", "1.x": "1.10.0", "~1.9": "1.9.0", "v2.0.0": "v2.0.0",
			"": "2.1.0+build.7", ">=1.0.0 <2.0.0": "1.10.0", ">=3.0.0-0": "3.0.0-rc.1",
		} {
			wantVersion(t, f, chartAt(address, wanted), version)
		}
		for wanted, version := range map[string]string{
			"2.0.0": "v2.0.0", "v1.2.0": "1.2.0", "2.1.0": "2.1.0+build.7", "1.9": "1.9.0",
		} {
			source := chartAt(address, wanted)
			if !strings.HasPrefix(address, "http") {
				wantStop(t, f, source, failed, "there is one named "+tagOfVersion(version))
				source.Search = true
			}
			wantVersion(t, f, source, version)
		}
		wantStop(t, f, chartAt(address, "1.2.1"), failed, "no version matches 1.2.1")
		wantStop(t, f, chartAt(address, "newest"), failed, "neither a version nor a range")
		wantStop(t, f, unit.Source{Kind: unit.Chart, URL: address, Name: "shoq"}, failed, "no chart named shoq")
	}
	named := unit.Source{Kind: unit.Chart, URL: "oci://registry.example.test/charts/shop", Ref: "2.1.0_build.7"}
	wantVersion(t, mirrored, named, "2.1.0+build.7")
	wantStop(t, mirrored, chartAt("https://elsewhere.example.test", "1.2.0"), skipped, "offline")
}

func TestIndexLayouts(t *testing.T) {
	const usual = "apiVersion: v1\nentries:\n" +
		"  aaa:\n  - description: |\n      shop:\n\n    version: 9.0.0\n    urls: [x]\n" +
		"  shop:\n  - version: 1.0.0\n\n# comment\n    urls:\n    - shop.tgz\n" +
		"  shop-admin:\n  - version: 8.0.0\n    urls: [x]\ngenerated: now\n"
	for name, index := range map[string]string{
		"usual":       usual,
		"crlf":        strings.ReplaceAll(usual, "\n", "\r\n"),
		"mark":        "\ufeff" + usual,
		"quoted":      strings.Replace(usual, "\n  shop:", "\n  \"shop\":", 1),
		"four spaces": "apiVersion: v1\nentries:\n    shop:\n        - version: 1.0.0\n          urls: [shop.tgz]\n",
		"anchor": "apiVersion: v1\nentries:\n  aaa:\n  - urls: &u [shop.tgz]\n" +
			"  shop:\n  - version: 1.0.0\n    urls: *u\n",
		"json": `{"entries": {"shop": [{"version": "2.0.0"}, {"version": "1.0.0", "urls": ["\/shop.tgz"]}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.put("/index.yaml", index)
			s.put("/shop.tgz", chartArchive("1.0.0"))
			wantVersion(t, fetcher(t, Options{}), chartAt(s.URL, "*"), "1.0.0")
		})
	}
}

func TestFailuresGetTheRightStatus(t *testing.T) {
	t.Parallel()
	s, f := newSite(t), fetcher(t, Options{})
	s.handle("/down/index.yaml", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	s.put("/portal/index.yaml", "<html>Please sign in</html>")
	wantStop(t, f, chartAt(s.URL+"/down", "1.0.0"), errored, "502")
	wantStop(t, f, chartAt(s.URL+"/portal", "1.0.0"), errored, "not the index of a Helm repository")
	wantStop(t, f, chartAt(s.URL+"/typo", "1.0.0"), failed, "404")
	wantStop(t, f, chartAt(s.URL+"/private", "1.0.0"), skipped, "no credentials")
	hidden := unit.Source{Kind: unit.Chart, URL: s.URL + "/hidden", Name: "shop", NeedsLogin: true}
	wantStop(t, f, hidden, skipped, "no credentials")
	wantStop(t, f, chartAt("s3://bucket/charts", "1.0.0"), skipped, `"s3"`)
	wantStop(t, f, chartAt("@stable", "1.0.0"), skipped, "no address")
	wantStop(t, f, chartAt(s.URL, "${VERSION}"), skipped, "variable")
	wantStop(t, f, fileAt("file:///charts/index.yaml"), skipped, `"file"`)

	wrong := grant(s.URL, "**")
	wrong.Credentials[0].Password = "expired"
	f = fetcher(t, Options{Sources: wrong})
	wantStop(t, f, chartAt(s.URL+"/private", "1.0.0"), errored, "credentials were refused")
}

func TestBriefOutageIsRetried(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var calls atomic.Int32
	s.handle("/install.yaml", func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			_, _ = fmt.Fprint(w, "kind: Namespace")
		}
	})
	wantFile(t, fetcher(t, Options{}), fileAt(s.URL+"/install.yaml"), unit.DownloadName, "kind: Namespace")
}

func TestAnArchiveThatIsServedAsAnEncodingIsNotInflated(t *testing.T) {
	s, archive := newSite(t), chartArchive("1.0.0")
	encoded := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = fmt.Fprint(w, archive)
	}
	address := s.publish("/charts", "1.0.0")
	s.handle("/charts/files/shop-1.0.0.tgz", encoded)
	wantVersion(t, fetcher(t, Options{}), chartAt(address, "1.0.0"), "1.0.0")

	s.push("1.0.0", helmChartLayer, archive)
	s.handle(fmt.Sprintf("/v2/shop/blobs/sha256:%x", sha256.Sum256([]byte(archive))), encoded)
	inRegistry := s.registry()
	inRegistry.Ref = "1.0.0"
	wantVersion(t, fetcher(t, Options{}), inRegistry, "1.0.0")
}

func TestSlowServerMeetsTheTimeLimit(t *testing.T) {
	s := newSite(t)
	s.handle("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	f := fetcher(t, Options{Limits: config.Limits{FetchTime: 20 * time.Millisecond}})
	wantStop(t, f, fileAt(s.URL+"/slow"), errored, "fetchTime limit of 20ms")
}

func TestArchivesAreContained(t *testing.T) {
	s := newSite(t)
	f := fetcher(t, Options{Limits: config.Limits{ChartSize: 64 << 10, FileSize: 32 << 10}})
	zeros := strings.Repeat("\x00", 30<<10)
	var empties []string
	for i := range 200 {
		empties = append(empties, fmt.Sprint("shop/", i), "")
	}
	served := func(archive string) unit.Source {
		dir := fmt.Sprint("/", len(s.pages))
		address := s.publish(dir, "1.0.0")
		s.put(dir+"/files/shop-1.0.0.tgz", archive)
		return chartAt(address, "1.0.0")
	}
	with := func(files ...string) unit.Source { return served(chartArchive("1.0.0", files...)) }
	const tooLarge = "the unpacked archive is over the chartSize limit of 64 KiB"
	wantStop(t, f, with("shop/a", zeros, "shop/b", zeros, "shop/c", zeros), errored, tooLarge)
	wantStop(t, f, with("shop/a", "hole", "shop/b", "hole", "shop/c", "hole"), errored, tooLarge)
	wantStop(t, f, with(empties...), errored, tooLarge)
	wantStop(t, f, with("shop/a", zeros+zeros), errored, "shop/a is over the fileSize limit of 32 KiB")
	wantStop(t, f, served(zeros+zeros+zeros), errored, "chartSize limit of 64 KiB")
	for _, name := range []string{"shop/../../out", `shop\..\..\out`, "/out", strings.Repeat("a/", 2048) + "a"} {
		wantStop(t, f, with(name, "x"), failed, "leads outside")
	}
	wantStop(t, f, served(chartArchive("1.0.0")[:60]), errored, "damaged")
	wantStop(t, f, served("plain text"), errored, "not a tar.gz archive")
	wantStop(t, f, served(pack("shop/README", "x")), failed, "no Chart.yaml")

	files := must(f.Fetch(t.Context(), with("shop/values.yaml", "-> ../../out")))
	if paths := files.Paths(); len(paths) != 1 {
		t.Errorf("an archive with a link unpacks to %q, want Chart.yaml alone", paths)
	}
}

func TestMirrors(t *testing.T) {
	s, outer := newSite(t), t.TempDir()
	folder := filepath.Join(outer, "mirror")
	writeFile(filepath.Join(folder, "v1", "install.yaml"), "from the folder")
	writeFile(filepath.Join(outer, "beside.yaml"), "beside the folder")
	s.put("/cached/v1/install.yaml", "from the server")
	s.put("/charts/index.yaml", "entries: {shop: [{version: 1.0.0, urls: ['https://files.example.test/shop.tgz']}]}")
	s.put("/cached/shop.tgz", chartArchive("1.0.0"))
	sources := config.Sources{Guard: true, Mirrors: []config.Mirror{
		{URL: "https://files.example.test", Place: s.URL + "/cached"},
		{URL: "https://files.example.test/local", Place: folder},
		{URL: "https://charts.example.test", Place: s.URL},
	}}
	f := fetcher(t, Options{Sources: sources})
	wantFile(t, f, fileAt("https://files.example.test/v1/install.yaml"), unit.DownloadName, "from the server")
	withQuery := fileAt("https://files.example.test/local/v1/install.yaml?raw=1")
	wantFile(t, f, withQuery, unit.DownloadName, "from the folder")
	wantVersion(t, f, chartAt("https://charts.example.test/charts", "1.0.0"), "1.0.0")
	for _, rest := range []string{"v2/install.yaml", "v1", "../beside.yaml", "%2e%2e/beside.yaml"} {
		wantStop(t, f, fileAt("https://files.example.test/local/"+rest), failed, "has no file")
	}
	if got, want := f.locate("https://charts.example.test0/x").address, s.URL+"/0/x"; got != want {
		t.Errorf("a longer host name is taken from %s, want %s", got, want)
	}
	sources.Offline = true
	f = fetcher(t, Options{Sources: sources})
	wantStop(t, f, fileAt("https://files.example.test/v1/install.yaml"), skipped, "offline")
}
