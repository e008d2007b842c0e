package vcs_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/connect"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

const secret = "example-secret"

// receivers returns a client of each forge. Parsing calls none of them.
func receivers(t testing.TB, secret string) map[string]vcs.Forge {
	forge := config.Forge{URL: "https://forge.example.com", Token: "t", WebhookSecret: secret}
	github := config.GitHub{URL: forge.URL, Token: forge.Token, WebhookSecret: secret}
	forges, err := connect.Forges(config.Server{GitHub: github, GitLab: forge, Gitea: forge}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return forges
}

// signed returns the headers that every forge would send.
func signed(secret, event string, body []byte) http.Header {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	signature := hex.EncodeToString(mac.Sum(nil))
	return http.Header{
		"X-Github-Event": {event}, "X-Hub-Signature-256": {"sha256=" + signature},
		"X-Gitea-Event": {event}, "X-Gitea-Signature": {signature}, "X-Gitlab-Token": {secret},
	}
}

func TestOnlyTheSecretMakesADeliveryAuthentic(t *testing.T) {
	body := []byte(`{"ok":true}`)
	const known = "71a4bb06bae1138a46928ce96f7d1da338b69d742d0d3b092746ac8483780200"
	equal(t, "the known signature", signed(secret, "", body).Get("X-Gitea-Signature"), known)
	for name, receiver := range receivers(t, secret) {
		event, err := receiver.ParseWebhook(signed(secret, "ping", body), body)
		check(t, err)
		equal(t, name, event.Kind, vcs.Ignored)

		refusals := map[string]error{}
		_, refusals["no signature"] = receiver.ParseWebhook(http.Header{}, body)
		_, refusals["another secret"] = receiver.ParseWebhook(signed("other", "ping", body), body)
		_, refusals["an empty secret"] = receivers(t, "")[name].ParseWebhook(signed("", "ping", body), body)
		if name != vcs.GitLab { // its secret token does not cover the body
			_, refusals["another body"] = receiver.ParseWebhook(signed(secret, "ping", body), []byte(`{}`))
		}
		for what, err := range refusals {
			if !errors.Is(err, vcs.ErrSignature) {
				t.Errorf("%s, %s: got %v", name, what, err)
			}
		}
	}
}

func TestForgejosOwnHeadersAreEnough(t *testing.T) {
	body := []byte(`{"ref": "refs/heads/main", "before": "9876543210987654321098765432109876543210", ` +
		`"after": "0123456789012345678901234567890123456789", "repository": {"id": 1, "full_name": "acme/fleet"}}`)
	header := http.Header{
		"X-Forgejo-Event": {"push"}, "X-Forgejo-Signature": signed(secret, "", body)["X-Gitea-Signature"],
	}
	event, err := receivers(t, secret)[vcs.Gitea].ParseWebhook(header, body)
	check(t, err)
	equal(t, "the kind", event.Kind, vcs.BranchPushed)
}

func TestADeliveryMayBeAForm(t *testing.T) {
	payload := `{"action":"closed","pull_request":{"number":3},"repository":{"full_name":"acme/fleet"}}`
	body := []byte(url.Values{"payload": {payload}}.Encode())
	header := signed(secret, "pull_request", body)
	header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, name := range []string{vcs.GitHub, vcs.Gitea} {
		event, err := receivers(t, secret)[name].ParseWebhook(header, body)
		check(t, err)
		equal(t, name, describe(event), "closed acme/fleet#3")
	}
}

func TestABrokenPayloadSaysWhatIsWrong(t *testing.T) {
	const repo = `"repository":{"full_name":"acme/fleet"}`
	for body, want := range map[string]string{
		`{"action":"opened"`:                          "unexpected end",
		`{"action":"opened"}`:                         "no repository",
		`{"action":"opened",` + repo + `}`:            "no merge request",
		`{"action":"opened",` + repo + `,"issue":[]}`: "cannot unmarshal",
		`{"action":"opened",` + repo + `,"pull_request":{"number":1,"head":{"sha":"--upload-pack=x"}}}`: "no commit",
	} {
		header := signed(secret, "pull_request", []byte(body))
		_, err := receivers(t, secret)[vcs.GitHub].ParseWebhook(header, []byte(body))
		if !errors.Is(err, vcs.ErrPayload) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func describe(event vcs.Event) string {
	switch {
	case event.Kind == vcs.Ignored:
		return "ignored: " + event.Reason
	case event.Kind == vcs.Installed:
		return "installed " + event.Account
	case event.Comment.Thread != "":
		return fmt.Sprintf("%s %s#%d in a thread", event.Kind, event.Repo.Path, event.Number)
	}
	return fmt.Sprintf("%s %s#%d", event.Kind, event.Repo.Path, event.Number)
}

// captured says what each payload of the forge data means. Where a GitLab
// payload's project and target differ, the target counts.
var captured = map[string]string{
	"gitea/issue_comment.created.on-pull": "commented example/example#2",
	"gitea/pull_request.opened":           "opened example/example#2",
	"gitea/pull_request_comment.reviewed": "reviewed example/example#2",

	"github/check_run.requested_action":                        "ignored: another check",
	"github/check_run.rerequested":                             "rerun github/hello-world#0",
	"github/check_run.rerequested.fork.derived":                "rerun github/hello-world#0",
	"github/check_suite.requested":                             "ignored: the action requested",
	"github/check_suite.rerequested":                           "rerun example-user/Hello-World#2",
	"github/installation.created":                              "installed example-user",
	"github/issue_comment.created.on-issue":                    "ignored: a comment on an issue",
	"github/issue_comment.created.on-pull":                     "commented example-org/example-repo#1",
	"github/issue_comment.edited.on-issue":                     "ignored: a comment on an issue",
	"github/merge_group.checks_requested":                      "merge-queued octo-org/octo-repo#104",
	"github/ping":                                              "ignored: the event ping",
	"github/pull_request.closed":                               "closed example-user/Hello-World#2",
	"github/pull_request.converted_to_draft":                   "updated example-user/Hello-World#2",
	"github/pull_request.edited.base":                          "retargeted example-org/acme-rest-api-framework#88",
	"github/pull_request.edited.title":                         "ignored: the action edited",
	"github/pull_request.opened":                               "opened example-user/Hello-World#2",
	"github/pull_request.opened.null-body":                     "opened example-user/Hello-World#2",
	"github/pull_request.ready_for_review":                     "ready example-user/Hello-World#2",
	"github/pull_request.reopened":                             "reopened example-user/Hello-World#2",
	"github/pull_request.synchronize":                          "pushed example-user/Hello-World#2",
	"github/pull_request.synchronize.fork.derived":             "pushed example-user/Hello-World#2",
	"github/pull_request_review.submitted":                     "commented example-user/Hello-World#2",
	"github/pull_request_review_comment.created":               "commented example-user/Hello-World#2 in a thread",
	"github/pull_request_review_comment.created.reply.derived": "commented example-user/Hello-World#2 in a thread",
	"github/pull_request_review_comment.edited":                "commented example-user/Hello-World#2 in a thread",
	"github/pull_request_review_thread.resolved":               "ignored: the event pull_request_review_thread",

	"gitlab/merge_request.close":                           "closed example-org/hello-world#1",
	"gitlab/merge_request.merge":                           "closed example-org/hello-world#1",
	"gitlab/merge_request.open":                            "opened example-user/example-repo#12",
	"gitlab/merge_request.open.doc-example":                "opened awesome_space/awesome_project#1",
	"gitlab/merge_request.open.subgroup":                   "opened example-group/subgroup/sub-subgroup/example-repo#2",
	"gitlab/merge_request.reopen":                          "reopened example-org/hello-world#1",
	"gitlab/merge_request.update.push":                     "pushed example-user/example-repo#3",
	"gitlab/merge_request.update.push.fork.derived":        "pushed example-user/example-repo#3",
	"gitlab/merge_request.update.ready-title-only":         "updated example-user/test#3",
	"gitlab/merge_request.update.rerequest-review.derived": "updated example-user/test#3",
	"gitlab/merge_request.update.reviewer":                 "updated example-user/test#3",
	"gitlab/merge_request.update.target-branch":            "updated example-user/example-repo#3",
	"gitlab/merge_request.update.title":                    "updated example-user/example-repo#3",
	"gitlab/merge_request.update.to-draft":                 "updated example-user/sample#3",
	"gitlab/note.diff":                                     "commented example-org/hello-world#1 in a thread",
	"gitlab/note.diff.update.derived":                      "commented example-org/hello-world#1 in a thread",
	"gitlab/note.issue":                                    "ignored: a note that is no comment on a merge request",
	"gitlab/note.merge_request":                            "commented example-org/hello-world#1",
	"gitlab/note.merge_request.doc-example":                "commented example-org/gitlab-test#1",
	"gitlab/system_hook.merge_request":                     "updated awesome_space/awesome_project#1",
}

func TestEveryCapturedPayloadIsHandledOrIgnoredOnPurpose(t *testing.T) {
	if forgetest.Data() == "" {
		t.Skip("no forge data: set LEADLINE_FORGE_DATA")
	}
	files, err := filepath.Glob(filepath.Join(forgetest.Data(), "payloads", "*", "*.json"))
	check(t, err)
	equal(t, "payloads", len(files), len(captured))
	for _, file := range files {
		forge, name := filepath.Base(filepath.Dir(file)), strings.TrimSuffix(filepath.Base(file), ".json")
		body, err := os.ReadFile(file)
		check(t, err)
		// The re-run button was pressed on another App's check.
		body = bytes.ReplaceAll(body, []byte(`"randscape"`), []byte(`"`+vcs.CheckName+`"`))
		eventName, _, _ := strings.Cut(name, ".")
		event, err := receivers(t, secret)[forge].ParseWebhook(signed(secret, eventName, body), body)
		if got, want := describe(event), captured[forge+"/"+name]; err != nil || got != want {
			t.Errorf("%s/%s: got %q, %v; want %q", forge, name, got, err, want)
		}
	}
}

// FuzzWebhook gives every forge's parser the same authentic delivery.
func FuzzWebhook(f *testing.F) {
	commit := `"` + strings.Repeat("a1", 20) + `"`
	const repo = `"repository":{"id":1,"full_name":"acme/fleet"},"project":{"id":1,"path_with_namespace":"acme/fleet"}}`
	for _, seed := range [][2]string{
		{"pull_request", `{"action":"opened",` +
			`"pull_request":{"number":1,"head":{"sha":` + commit + `},"base":{"ref":"main"}},`},
		{"issue_comment", `{"action":"created","is_pull":true,"issue":{"number":1,"pull_request":{}},` +
			`"comment":{"id":1,"body":"hi"},`},
		{"check_run", `{"action":"rerequested",` +
			`"check_run":{"name":"leadline","external_id":"-1","head_sha":` + commit + `},`},
		{"merge_group", `{"action":"checks_requested",` +
			`"merge_group":{"head_ref":"refs/heads/q/pr-99999999999999999999-a1","head_sha":` + commit + `},`},
		{"push", `{"object_kind":"push","ref":"refs/heads/main","before":` + commit + `,"after":` + commit + `,`},
		{"push", `{"object_kind":"push","ref":"refs/heads/main","before":"--output=x","after":` + commit + `,`},
		{"pull_request", `{"action":"closed","pull_request":{"number":1,"head":{"sha":"--output=x"}},`},
		{"", `{"object_kind":"merge_request",` +
			`"object_attributes":{"iid":1,"action":"open","source":{},"last_commit":{"id":` + commit + `}},`},
		{"", `{"object_kind":"note",` +
			`"object_attributes":{"noteable_type":"MergeRequest","note":"hi"},"merge_request":{"iid":1},`},
		{"", `{"object_kind":"pipeline","object_attributes":{"source":"push","sha":` + commit + `},"builds":[null],`},
	} {
		f.Add(seed[0], []byte(seed[1]+repo))
	}
	f.Add("push", []byte(`{"ref":"refs/heads/main","before":`+commit+`,"after":`+commit+`,`+
		`"repository":{"full_name":"acme/../../x"}}`))
	parsers := receivers(f, secret)
	isCommit := regexp.MustCompile(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})?$`)
	leavesPath := regexp.MustCompile(`(^|/)\.{0,2}(/|$)|[?#%\\\s]`)
	f.Fuzz(func(t *testing.T, name string, body []byte) {
		for forge, parser := range parsers {
			if _, err := parser.ParseWebhook(signed("other", name, body), body); !errors.Is(err, vcs.ErrSignature) {
				t.Errorf("%s with another secret: %v", forge, err)
			}
			switch event, err := parser.ParseWebhook(signed(secret, name, body), body); {
			case errors.Is(err, vcs.ErrPayload), event.Kind == vcs.Ignored && event.Reason != "":
			case err != nil, event.Kind == "", event.Number < 0, leavesPath.MatchString(event.Repo.Path),
				!isCommit.MatchString(event.Head), !isCommit.MatchString(event.Base):
				t.Errorf("%s: %+v, %v", forge, event, err)
			}
		}
	})
}
