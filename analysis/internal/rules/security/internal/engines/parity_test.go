package engines

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/conftest"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// runForJSON runs a program that fails when a policy does, and decodes the documents that it prints.
func runForJSON[T any](t *testing.T, dir, program string, arguments ...string) (documents []T) {
	t.Helper()
	command := exec.CommandContext(t.Context(), testprogram.Need(t, program), arguments...)
	var complaints bytes.Buffer
	command.Dir, command.Stderr, command.Env = dir, &complaints, []string{"HOME=" + t.TempDir()}
	printed, _ := command.Output()
	for text := range strings.SplitSeq(strings.TrimPrefix(string(printed), "---\n"), "\n---\n") {
		var document T
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			t.Fatalf("%v in:\n%s\n%s", err, text, &complaints)
		}
		documents = append(documents, document)
	}
	return documents
}

// kyvernoPolicies makes a ClusterPolicy of each rule in the table, and adds the whole policies.
func kyvernoPolicies(t *testing.T) string {
	var table map[string]map[string]any
	testprogram.Must(t, yaml.Unmarshal([]byte(read(t, "testdata/kyverno-rules.yaml")), &table))
	all := read(t, "testdata/kyverno-policies.yaml")
	for name, rule := range table {
		if rule["name"] = "only"; rule["match"] == nil {
			rule["match"] = object.WrapJSON([]byte(`{"any": [{"resources": {"kinds": ["Pod"]}}]}`)).Value
		}
		all += fmt.Sprintf("---\napiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: %s}\n"+
			"spec: {background: false, rules: [%s]}\n", name, object.Wrap(rule).JSON())
	}
	return all
}

func TestVerdictsAgreeWithKyverno(t *testing.T) {
	t.Parallel()
	policies, exceptions := kyvernoPolicies(t), read(t, "testdata/kyverno-exceptions.yaml")
	resources := read(t, "testdata/objects.yaml")
	values := "apiVersion: cli.kyverno.io/v1alpha1\nkind: Values\nmetadata: {name: values}\nnamespaceSelector:\n"
	for _, o := range decode(t, resources).Declared("", "Namespace") {
		values += fmt.Sprintf("- {name: %s, labels: %s}\n", o.Name, o.Get("metadata", "labels").JSON())
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"policies.yaml": policies, "exceptions.yaml": exceptions, "objects.yaml": resources, "values.yaml": values,
	} {
		testprogram.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	type result struct {
		Policy, Result string
		Resources      []struct{ Kind, Name string }
	}
	var results []result
	for _, report := range runForJSON[struct{ Results []result }](t, dir, "kyverno", "apply", "policies.yaml",
		"--resource", "objects.yaml", "--exception", "exceptions.yaml", "--values-file", "values.yaml",
		"--policy-report", "--output-format", "json") {
		results = append(results, report.Results...)
	}
	var theirs, ours []string
	for _, result := range results {
		// A pattern that fails where an anchor's key is missing is an error there, which refuses too.
		if result.Result == "fail" || result.Result == "error" {
			name := result.Policy[strings.LastIndex(result.Policy, "/")+1:]
			theirs = append(theirs, fmt.Sprintf("%s: %s/%s", name, result.Resources[0].Kind, result.Resources[0].Name))
		}
	}
	requests, found := decode(t, resources).creations(), Find(decode(t, policies+"---\n"+exceptions))
	for _, p := range found {
		for i, verdict := range verdicts(t, p, requests) {
			pair := fmt.Sprintf("%s: %s/%s", p.Name, requests[i].Object.Kind, requests[i].Object.Name)
			if len(verdict.NotRun) > 0 {
				t.Errorf("%s was not run: %s", pair, verdict.NotRun)
			}
			if len(verdict.Refusals) > 0 {
				ours = append(ours, pair)
			}
		}
	}
	t.Logf("%d policies, %d objects, %d refusals", len(found), len(requests), len(ours))
	agree(t, theirs, ours)
}

func agree(t *testing.T, theirs, ours []string) {
	t.Helper()
	slices.Sort(theirs)
	slices.Sort(ours)
	if difference := cmp.Diff(slices.Compact(theirs), slices.Compact(ours)); difference != "" || len(ours) == 0 {
		t.Errorf("of %d refusals, these are only theirs (-) or ours (+):\n%s", len(ours), difference)
	}
}

func TestVerdictsAgreeWithConftest(t *testing.T) {
	t.Parallel()
	for folder, version := range map[string]string{"testdata/conftest": "v1", "testdata/conftest-v0": "v0"} {
		files := ""
		testprogram.Must(t, fs.WalkDir(os.DirFS(folder), ".", func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files += "-- " + file + " --\n" + read(t, filepath.Join(folder, file))
			}
			return err
		}))
		requests, inputs := decode(t, read(t, "testdata/objects.yaml")).creations(), t.TempDir()
		var theirs, ours []string
		for i, verdict := range verdicts(t, conftest.Find(unittest.Tree(files), nil), requests) {
			name := requests[i].Object.Kind + "-" + requests[i].Object.Name + ".json"
			testprogram.Must(t, os.WriteFile(filepath.Join(inputs, name), requests[i].Object.JSON, 0o600))
			if len(verdict.NotRun) > 0 {
				t.Errorf("%s was not run: %s", name, verdict.NotRun)
			}
			for _, refusal := range verdict.Refusals {
				ours = append(ours, fmt.Sprint(name, " ", refusal.Action, " ", refusal.Message))
			}
		}
		type results []struct {
			Filename           string
			Failures, Warnings []struct{ Msg string }
		}
		printed := runForJSON[results](t, folder, "conftest", "test", "-o", "json", "--rego-version", version, inputs)
		for _, result := range printed[0] {
			for action, listed := range map[admission.Action][]struct{ Msg string }{
				admission.Deny: result.Failures, admission.Warn: result.Warnings,
			} {
				for _, one := range listed {
					theirs = append(theirs, fmt.Sprint(filepath.Base(result.Filename), " ", action, " ", one.Msg))
				}
			}
		}
		t.Logf("%s: %d objects, %d refusals", folder, len(requests), len(ours))
		agree(t, theirs, ours)
	}
}
