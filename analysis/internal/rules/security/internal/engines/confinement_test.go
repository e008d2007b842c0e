package engines

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/conftest"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// These run outside a worker, so that only the guards of Rego itself stand in the way.
func TestRegoReachesNothingOutside(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		fmt.Fprint(w, "{}")
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	testprogram.Must(t, os.WriteFile(file, []byte("{}"), 0o600))
	places := strings.NewReplacer(
		"GET", fmt.Sprintf(`{"method": "get", "url": %q}`, server.URL), "URL", server.URL, "FILE", file,
	)
	requests := decode(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}").creations()
	for expression, want := range map[string]string{
		`http.send(GET)`:                                 "http.send",
		`http["send"](GET)`:                              "http.send",
		`not http.send(GET)`:                             "http.send",
		`[x | x := http.send(GET)]`:                      "http.send",
		`every x in [GET] { http.send(x) }`:              "http.send",
		`$"{http.send(GET)}"`:                            "http.send",
		`harmless(GET) with harmless as http.send`:       "http.send",
		`net.lookup_ip_addr("localhost")`:                "net.lookup_ip_addr",
		`json.match_schema({}, {"$ref": "URL"})`:         "json.match_schema",
		`json.verify_schema({"$ref": "URL"})`:            "json.verify_schema",
		`json.match_schema({}, {"$ref": "file://FILE"})`: "json.match_schema",
		`opa.runtime().env`:                              "opa.runtime",
		`parse_config_file("FILE")`:                      "parse_config_file",
		`time.now_ns() > 0`:                              "time.now_ns",
		`not data.inventory.cluster`:                     "data.inventory",
	} {
		policy := places.Replace(`-- policy/a.rego --
package main

harmless(x) := x

# METADATA
# schemas:
#   - input: {"$ref": "URL"}
deny_plain contains "plain" if input.kind

deny contains "reached" if {
	` + expression + "\n}\n")
		got := verdicts(t, conftest.Find(unittest.Tree(policy), nil), requests)[0]
		if len(got.NotRun) != 1 || !strings.Contains(got.NotRun[0], want) {
			t.Errorf("%s: got %+v, want it not run for %s", expression, got, want)
		}
		if len(got.Refusals) != 1 || got.Refusals[0].Message != "plain" {
			t.Errorf("%s: got %+v, want only the other rule to refuse", expression, got)
		}
	}
	if calls.Load() > 0 {
		t.Errorf("the server got %d requests", calls.Load())
	}
}
