package deploy_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

const faultyService = `apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  type: clusterip
  ports: [{port: 80}]
`

// job is what a runner prepares: a checkout of depth one, of a request with a fault.
type job struct {
	forge    *forgetest.Forge
	request  *forgetest.MergeRequest
	settings config.Server
	dir      string
}

func newJob(t *testing.T, kind forgetest.Kind) job {
	t.Helper()
	j := job{forge: forgetest.Start(t, kind), dir: filepath.Join(t.TempDir(), "the checkout")}
	j.forge.Configure(&j.settings)
	repo := j.forge.NewRepo(forgetest.Files{"README.md": "A fleet\n"})
	j.request = repo.Open(forgetest.Change{Branch: "shop", Files: forgetest.Files{"shop/service.yaml": faultyService}})
	access, err := j.forge.Client().CloneAccess(t.Context(), repo.Repo)
	must(t, err)
	origin := strings.Replace(access.URL, "://", "://"+access.Username+":"+access.Password+"@", 1)
	repo.Git("clone", "--quiet", "--depth=1", "--branch=shop", origin, j.dir)
	return j
}

// wantReview runs a script that is given "--format markdown" as its further flags.
func (j job) wantReview(t *testing.T, script string, env ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), testprogram.Need(t, "bash"), "-e", "-c", script)
	command.Dir = j.dir
	command.Env = append(env, "HOME="+t.TempDir(), "PATH="+filepath.Dir(leadline)+":"+os.Getenv("PATH"))
	out, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte("`schema-invalid`")) {
		t.Fatalf("want exit status 1 and the finding in Markdown, got %v\n%s", err, out)
	}
	threads := j.request.Threads()
	if len(threads) != 1 || !strings.Contains(threads[0].Comments[0].Body, "schema-invalid") {
		t.Errorf("want one thread for the finding, got %v\n%s", threads, out)
	}
}

func TestTheActionPostsAReview(t *testing.T) {
	t.Parallel()
	var action struct {
		Runs struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	content, err := os.ReadFile("action/action.yml")
	must(t, err)
	must(t, yaml.Unmarshal(content, &action))
	step, j := action.Runs.Steps[len(action.Runs.Steps)-1], newJob(t, forgetest.GitHubToken)

	event := filepath.Join(t.TempDir(), "event.json")
	must(t, os.WriteFile(event, fmt.Appendf(nil,
		`{"pull_request": {"number": %d, "head": {"sha": %q}, "base": {"ref": "main"}}}`,
		j.request.Ref.Number, j.request.Head()), 0o600))
	env := []string{
		"GITHUB_ACTIONS=true", "GITHUB_SERVER_URL=" + j.forge.URL,
		"GITHUB_REPOSITORY=" + j.request.Ref.Repo.Path, "GITHUB_EVENT_PATH=" + event,
	}
	expressions := map[string]string{
		"${{ inputs.token }}":                                  j.settings.GitHub.Token,
		"${{ inputs.path }}":                                   j.dir,
		"${{ inputs.arguments }}":                              "--format markdown",
		"${{ inputs.program || steps.build.outputs.program }}": leadline,
	}
	for name, expression := range step.Env {
		env = append(env, name+"="+expressions[expression])
	}
	j.wantReview(t, step.Run, env...)
}

func TestTheGitLabTemplatePostsAReview(t *testing.T) {
	t.Parallel()
	content, err := os.ReadFile("gitlab-ci.yml")
	must(t, err)
	_, content, _ = bytes.Cut(content, []byte("\n---\n"))
	var jobs map[string]struct{ Script []string }
	must(t, yaml.Unmarshal(content, &jobs))
	script := strings.Join(jobs["leadline-review"].Script, "\n")
	script = strings.ReplaceAll(script, "$[[ inputs.arguments ]]", "--format markdown")

	j := newJob(t, forgetest.GitLab)
	j.wantReview(t, script,
		"GITLAB_CI=true", "CI_SERVER_URL="+j.forge.URL,
		"CI_PROJECT_DIR="+j.dir, "CI_PROJECT_PATH="+j.request.Ref.Repo.Path,
		fmt.Sprint("CI_PROJECT_ID=", j.request.Ref.Repo.ID), fmt.Sprint("CI_MERGE_REQUEST_IID=", j.request.Ref.Number),
		"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_COMMIT_SHA="+j.request.Head(),
		"LEADLINE_GITLAB_TOKEN="+j.settings.GitLab.Token,
		// Git's own switch for a checkout that belongs to another user.
		"GIT_TEST_ASSUME_DIFFERENT_OWNER=true")
}
