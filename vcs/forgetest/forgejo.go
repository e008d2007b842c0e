package forgetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"

	gt "code.gitea.io/sdk/gitea"
)

// Forgejo makes Gitea keep one request's line comments as Forgejo does. It lists a comment at its line's number in the
// commit that last touched that line, and looks for a removed line in the target's file of the given name.
type Forgejo struct {
	gitea   http.Handler
	request *MergeRequest
	base    string
}

// AsForgejo puts a Forgejo between the bot and this request on Gitea. Call it before the bot's first call.
func (m *MergeRequest) AsForgejo() Forgejo {
	m.forge.t.Helper()
	g := offering[*realGitea](m.forge, "Forgejo", m.forge.backend)
	m.repo.fetch(m.repo.remote, m.target)
	forgejo := Forgejo{gitea: g.Handler, request: m, base: m.repo.Git("rev-parse", "FETCH_HEAD")}
	g.Handler = forgejo
	return forgejo
}

var reviewComments = regexp.MustCompile(`/reviews/(\d+)/comments$`)

func (f Forgejo) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if review := reviewComments.FindStringSubmatch(r.URL.Path); review != nil {
		// Gitea's answer is replaced, but it decides who may ask.
		answer := httptest.NewRecorder()
		f.gitea.ServeHTTP(answer, r)
		w.WriteHeader(answer.Code)
		_ = json.NewEncoder(w).Encode(f.comments(int64(number(review[1])))) // the client may have gone
		return
	}
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/reviews") {
		body, _ := io.ReadAll(r.Body) // Gitea refuses a body that is cut short
		r.Body = io.NopCloser(bytes.NewReader(body))
		for _, c := range decode[gt.CreatePullReviewOptions](apiCall{body: body}).Comments {
			_, err := git(f.request.repo.clone, "cat-file", "-e", f.base+":"+c.Path)
			if c.OldLineNum != 0 && err != nil {
				http.Error(w, "ReverseLineBlame: no such path", http.StatusInternalServerError)
				return
			}
		}
	}
	f.gitea.ServeHTTP(w, r)
}

// comments may run outside the test's goroutine.
func (f Forgejo) comments(id int64) []*gt.PullReviewComment {
	m := f.request
	api, name, index := giteaAs(bot), repoName(m.Ref.Repo), int64(m.Ref.Number)
	review, _, err := api.GetPullReview(owner, name, index, id)
	var comments []*gt.PullReviewComment
	if err == nil {
		comments, _, err = api.ListPullReviewComments(owner, name, index, id)
	}
	for _, c := range comments {
		if c.LineNum != 0 && err == nil {
			var blame string
			lines := fmt.Sprintf("-L%d,+1", c.LineNum)
			blame, err = git(m.repo.clone, "blame", "--porcelain", lines, review.CommitID, "--", c.Path)
			if err == nil {
				_, err = fmt.Sscan(blame, &c.CommitID, &c.LineNum)
			}
		}
	}
	if err != nil {
		m.forge.t.Error(err)
	}
	return comments
}

// Conversations counts the lines that Forgejo shows comments on.
func (f Forgejo) Conversations() int {
	m := f.request
	reviews, _, err := giteaAs(bot).ListPullReviews(
		owner, repoName(m.Ref.Repo), int64(m.Ref.Number), gt.ListPullReviewsOptions{},
	)
	m.forge.must(err)
	lines := map[string]bool{}
	for _, review := range reviews {
		for _, c := range f.comments(review.ID) {
			lines[fmt.Sprint(c.Path, c.CommitID, c.LineNum, c.OldLineNum)] = true
		}
	}
	return len(lines)
}
