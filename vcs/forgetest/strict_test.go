package forgetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// failureRecorder keeps the failures that a fake reports.
type failureRecorder struct {
	testing.TB
	mu       sync.Mutex
	failures []string
}

func (w *failureRecorder) Errorf(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures = append(w.failures, fmt.Sprintf(format, args...))
}

func (w *failureRecorder) take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	failures := strings.Join(w.failures, "\n")
	w.failures = nil
	return failures
}

// twoHunks opens a request that changes lines 1 and 20 of a.txt.
func twoHunks(f *Forge) *MergeRequest {
	middle := strings.Repeat("same\n", 18)
	repo := f.NewRepo(Files{"a.txt": "1\n" + middle + "20\n"})
	return repo.Open(Change{Files: Files{"a.txt": "one\n" + middle + "twenty\n"}})
}

// post returns the status of a refusal, or 0.
func post(f *Forge, path, body string) int {
	req, err := http.NewRequestWithContext(f.t.Context(), http.MethodPost, f.URL+path, strings.NewReader(body))
	f.must(err)
	req.Header = http.Header{
		"Authorization": {"Bearer " + personalToken}, "Private-Token": {gitLabToken},
		"Content-Type": {"application/json"},
	}
	if _, err := rest.NewTransport(f.Name, nil, nil).RoundTrip(req); err != nil {
		return err.(*vcs.Error).Status
	}
	return 0
}

func TestGitHubRefusesAWholeReviewForOneBadAnchor(t *testing.T) {
	f := Start(t, GitHubToken)
	m := twoHunks(f)
	review := func(anchor string) int {
		return post(f, "/api/v3/repos/"+m.Ref.Repo.Path+"/pulls/1/reviews",
			`{"event":"COMMENT","body":"b","comments":[{"path":"a.txt","body":"b","line":1},`+
				`{"path":"a.txt","body":"b",`+anchor+`}]}`)
	}
	for _, anchor := range []string{
		`"line":5`, `"line":21`, `"line":0`, `"start_line":2,"line":2`, `"start_line":4,"line":17`,
	} {
		if status := review(anchor); status != http.StatusUnprocessableEntity || len(m.Threads()) > 0 {
			t.Errorf("%s: status %d, %d threads", anchor, status, len(m.Threads()))
		}
	}
	if status := review(`"start_line":17,"line":20`); status != 0 || len(m.Threads()) != 2 {
		t.Errorf("a whole hunk: status %d", status)
	}
}

func TestALeftOverPendingReviewBlocksUntilItIsDeleted(t *testing.T) {
	f := Start(t, GitHubToken)
	m := twoHunks(f)
	reviews := "/api/v3/repos/" + m.Ref.Repo.Path + "/pulls/1/reviews"
	first, second := post(f, reviews, `{"body":"Ours"}`), post(f, reviews, `{"event":"COMMENT","body":"b"}`)
	if first != 0 || second != http.StatusUnprocessableEntity {
		t.Fatalf("statuses %d and %d", first, second)
	}
	review := vcs.Review{
		Head: m.Head(), Body: "Not that draft",
		Comments: []vcs.InlineComment{{Anchor: vcs.Anchor{Path: "a.txt", Line: 1}, Body: "b"}},
	}
	if _, err := f.Client().CreateThreads(t.Context(), m.Ref, review); err == nil {
		t.Error("the client deleted a draft that may be a person's")
	}
	review.Body = "Ours"
	if _, err := f.Client().CreateThreads(t.Context(), m.Ref, review); err != nil || len(m.Threads()) != 1 {
		t.Errorf("%d threads, %v", len(m.Threads()), err)
	}
}

func TestARequestThatBreaksGitHubsDescriptionFailsTheTest(t *testing.T) {
	if Data() == "" {
		t.Skip("no forge data: set LEADLINE_FORGE_DATA")
	}
	w := &failureRecorder{TB: t}
	f := Start(w, GitHubToken)
	post(f, "/api/v3/repos/"+twoHunks(f).Ref.Repo.Path+"/pulls/1/reviews", `{"event":"COMMENTED","body":"b"}`)
	if failure := w.take(); !strings.Contains(failure, "breaks GitHub's API description") {
		t.Errorf("got %q", failure)
	}
}

func TestGitLabWantsTheExactPosition(t *testing.T) {
	f := Start(t, GitLab)
	m := twoHunks(f)
	base := m.request.(*fakeRequest).version.base
	for position, want := range map[string]int{
		`"new_line":1`: 0, `"old_line":1`: 0, `"old_line":10,"new_line":10`: 0,
		`"new_line":2`: 400, `"old_line":1,"new_line":1`: 400, `"old_line":9,"new_line":10`: 400,
		`"new_line":1,"old_path":"/dev/null"`: 400, `"new_line":1,"head_sha":"` + base + `"`: 400,
	} {
		body := fmt.Sprintf(`{"body":"b","position":{"position_type":"text","base_sha":%[1]q,"start_sha":%[1]q,`+
			`"head_sha":%q,"old_path":"a.txt","new_path":"a.txt",%s}}`, base, m.Head(), position)
		discussions := fmt.Sprintf("/api/v4/projects/%d/merge_requests/1/discussions", m.Ref.Repo.ID)
		if got := post(f, discussions, body); got != want {
			t.Errorf("%s: status %d", position, got)
		}
	}
}

func TestAQuickActionFailsTheTest(t *testing.T) {
	w := &failureRecorder{TB: t}
	f := Start(w, GitLab)
	m := twoHunks(f)
	for body, runs := range map[string]bool{
		"Text\n/approve": true, "Text\r\n/CLOSE now": true, "```\n```\n/approve\n```": true,
		"````\n```\n/approve\n````": false, "Say /approve": false, "/leadline help": false,
	} {
		_, err := f.Client().CreateComment(t.Context(), m.Ref, body)
		if failure := w.take(); err != nil || (failure != "") != runs {
			t.Errorf("%q: failure %q, error %v", body, failure, err)
		}
	}
}

func TestALaggingHeadRefMovesAfterOneFetch(t *testing.T) {
	f := Start(t, GitLab)
	m := twoHunks(f)
	former := m.Head()
	f.Lag(1)
	head := m.Push(nil)
	remote := strings.Replace(f.URL, "//", "//oauth2:"+gitLabToken+"@", 1) + "/" + m.Ref.Repo.Path + ".git"
	var seen []string
	for range 2 {
		seen = append(seen, strings.Fields(m.repo.Git("ls-remote", remote, "refs/merge-requests/1/head"))[0])
	}
	if !slices.Equal(seen, []string{former, head}) {
		t.Errorf("saw %q, want %s and then %s", seen, former, head)
	}
}
