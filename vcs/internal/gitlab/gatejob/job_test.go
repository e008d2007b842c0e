package gatejob_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab/gatejob"
)

// clock stands in for date and sleep, and lets five minutes pass with each pause.
const clock = "set -e; now=0; date() { echo $now; }; sleep() { now=$((now + 300)); }\n"

func TestTheScriptPassesOnlyOnSuccess(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the job needs curl")
	}
	const merged, train = "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=source", "CI_MERGE_REQUEST_EVENT_TYPE=merge_train"
	for name, c := range map[string]struct {
		variables, answers []string
		commit, says       string
	}{
		"a branch":        {nil, []string{"success"}, "own", "passed"},
		"a detached head": {[]string{"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="}, []string{"success"}, "own", "passed"},
		"merged results":  {[]string{merged}, []string{"pending", "outage", "success"}, "source", "passed"},
		"a train":         {[]string{merged, train}, []string{"success"}, "own", "passed"},
		"a failure":       {nil, []string{"pending", "failure"}, "own", "did not pass"},
		"no verdict":      {nil, []string{"pending", "pending", "pending"}, "own", "/leadline review"},
		"an outage":       {nil, []string{"outage", "outage", "outage"}, "own", "whoever runs leadline"},
		"a proxy's page":  {nil, []string{"<p>success</p>", "", "success\nfailure"}, "own", "whoever runs leadline"},
	} {
		var asked atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.RequestURI != "/bot"+vcs.VerdictPath+"42/"+c.commit+"?pipeline=7" {
				t.Errorf("%s: asked for %s", name, r.RequestURI)
			}
			if answer := c.answers[min(int(asked.Add(1)), len(c.answers))-1]; answer == "outage" {
				http.Error(w, "success", http.StatusBadGateway)
			} else {
				http.Error(w, answer, http.StatusOK)
			}
		}))
		var jobs map[string]struct{ Script []string }
		if err := yaml.Unmarshal([]byte(gatejob.Text(gatejob.Address(server.URL+"/bot", 42))), &jobs); err != nil {
			t.Fatal(err)
		}
		shell := exec.CommandContext(t.Context(), "sh", "-c", clock+strings.Join(jobs[vcs.GateJob].Script, "\n"))
		shell.Env = append(c.variables, "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir(),
			"CI_COMMIT_SHA=own", "CI_PIPELINE_ID=7")
		out, err := shell.CombinedOutput()
		server.Close()
		if (err == nil) != (c.says == "passed") || !strings.Contains(string(out), c.says) ||
			int(asked.Load()) != len(c.answers) {
			t.Errorf("%s: asked %d times, and ended with %v:\n%s", name, asked.Load(), err, out)
		}
	}
}

func TestOnlyAPlainAddressGoesIntoTheScript(t *testing.T) {
	for address, plain := range map[string]bool{
		"https://leadline.example.com": true, "http://[::1]:8080/bots/lead-line": true,
		"https://user:secret@example.com": false, "https://example.com/it's": false, "https://example.com?a=b": false,
		"https://example.com/$[[ inputs.a ]]": false, "https://example.com\n": false,
	} {
		if gatejob.Takes(address) != plain {
			t.Errorf("%q: want %v", address, plain)
		}
	}
}

var job = gatejob.Text(gatejob.Address("https://leadline.example.com", 42))

func TestAJobThatMayFailOrHasOtherRulesIsTold(t *testing.T) {
	const name = vcs.GateJob + ":\n  script: [wait]\n"
	for configuration, want := range map[string]string{
		job:                                 "false false",
		"spec: {}\n---\n" + job:             "false false",
		name:                                "false true",
		name + "  allow_failure: true":      "true true",
		name + "  when: manual":             "true true",
		name + "  rules: [[{when: never}]]": "false true",
		name + "  allow_failure: {exit_codes: [1]}":                                        "true true",
		name + "  when: manual\n  allow_failure: false":                                    "false true",
		".soft: &soft {allow_failure: yes}\n" + name + "  <<: *soft":                       "true true",
		strings.Replace(job, "      allow_failure: false", "      allow_failure: true", 1): "true false",
		strings.Replace(job, "_IID\n", "_IID\n      changes: [apps/*]\n", 1):               "false true",
		"." + job: "none", "# " + vcs.GateJob + ":\ntest: {script: [" + vcs.GateJob + "]}": "none", "": "none",
	} {
		got := "none"
		if found, err := gatejob.Find(configuration); err != nil {
			t.Errorf("%v in:\n%s", err, configuration)
		} else if found != nil {
			got = fmt.Sprint(found.MayFail, found.OwnRules)
		}
		if got != want {
			t.Errorf("got %s, want %s, for:\n%s", got, want, configuration)
		}
	}
}

// edits maps files to what they become, with JOB for the job. Those that become nothing are refused.
var edits = map[string]string{
	"":                                 "JOB",
	"a: 1":                             "a: 1\n\nJOB",
	"a: |\n  text":                     "a: |\n  text\n\nJOB",
	"a: !reference [b, c]\n\n":         "a: !reference [b, c]\n\nJOB",
	"\ufeffa: 1\r\n":                   "\ufeffa: 1\r\n\r\nJOB",
	"spec:\n  inputs: {}\n---\na: 1\n": "spec:\n  inputs: {}\n---\na: 1\n\nJOB",
	"---\na: 1\n...\n":                 "---\na: 1\n\nJOB...\n",

	"\ufeffleadline-gate:\n  a: 1\n\n# old\n  b: 2\n\n# Next.\nb: 1\n": "\ufeffJOB\n# Next.\nb: 1\n",

	`{"a": 1}`: "", "  a: 1\n": "", "- a\n": "", "a: [\n": "", "\xff\xfea\x00:\x00": "",
	"leadline-gate: &gate\n  a: 1\nb: *gate\n": "", "\"leadline-gate\": {}\n": "",
}

func TestPutChangesNothingButTheJob(t *testing.T) {
	for file, want := range edits {
		block := job
		if strings.Contains(file, "\r\n") {
			block = strings.ReplaceAll(job, "\n", "\r\n")
		}
		got, err := gatejob.Put(file, job)
		if got != strings.Replace(want, "JOB", block, 1) || (err != nil) != (want == "") {
			t.Errorf("%q became %q, %v", file, got, err)
		}
	}
}

func FuzzPut(f *testing.F) {
	for file := range edits {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		_, _ = gatejob.Find(file) // it must only not crash
		edited, err := gatejob.Put(file, job)
		if err != nil {
			return
		}
		if found, err := gatejob.Find(edited); err != nil || found == nil || found.MayFail || found.OwnRules {
			t.Errorf("found %+v, %v in %q", found, err, edited)
		}
		if again, err := gatejob.Put(edited, job); err == nil && again != edited {
			t.Errorf("%q became %q", edited, again)
		}
	})
}
