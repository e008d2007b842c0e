package forgetest

import (
	"fmt"
	"net/http"
	"strings"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitea"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

type giteaRequest struct {
	*realGitea
	repo   vcs.Repo
	name   string
	index  int64
	change Change
}

// head reads the ref, which Gitea moves only after it has processed a push.
func (r *giteaRequest) head() string {
	refs, _, err := giteaAs("").GetRepoRefs(owner, r.name, "pull/"+formatID(r.index)+"/head")
	r.forge.must(err)
	return refs[0].Object.SHA
}

func (r *giteaRequest) gate() vcs.Status { return r.status(r.repo, r.head()) }

func (r *giteaRequest) update(options gt.EditPullRequestOption) {
	_, _, err := giteaAs(r.change.Author).EditPullRequest(owner, r.name, r.index, options)
	r.forge.must(err)
}

func (r *giteaRequest) retarget(branch string) {
	r.awaitBranch(owner, r.name, branch)
	r.update(gt.EditPullRequestOption{Base: branch})
}

func (r *giteaRequest) ready() { r.update(gt.EditPullRequestOption{Title: r.change.Title}) }

func (r *giteaRequest) setOpen(open bool) {
	state := gt.StateClosed
	if open {
		state = gt.StateOpen
	}
	r.update(gt.EditPullRequestOption{State: &state})
}

func (r *giteaRequest) merge() bool {
	// The SDK drops the answer, which alone tells a refusal from "not yet known".
	transport := rest.NewTransport(vcs.Gitea, nil, nil)
	server := sharedGitea.server
	address := fmt.Sprintf("%s/api/v1/repos/%s/pulls/%d/merge?sudo=%s", server.URL, r.repo.Path, r.index, Writer)
	var refusal error
	r.forge.Eventually("Gitea to check for conflicts", func() bool {
		req, err := http.NewRequest(http.MethodPost, address, strings.NewReader(`{"Do":"merge"}`))
		r.forge.must(err)
		req.Header = http.Header{"Authorization": {"token " + server.Token}, "Content-Type": {"application/json"}}
		_, refusal = transport.RoundTrip(req)
		return !rest.Refused(refusal, http.StatusMethodNotAllowed, "try again later")
	})
	if !rest.Refused(refusal, http.StatusMethodNotAllowed, "") {
		r.forge.must(refusal)
	}
	return refusal == nil
}

func (r *giteaRequest) comment(by User, thread *vcs.Thread, body string) vcs.Comment {
	api := giteaAs(by)
	if thread == nil {
		created, _, err := api.CreateIssueComment(owner, r.name, r.index, gt.CreateIssueCommentOption{Body: body})
		r.forge.must(err)
		return vcs.Comment{ID: created.ID, Author: r.account(by), Body: body, Created: created.Created}
	}
	reply := gt.CreatePullReviewComment{Path: thread.Anchor.Path, Body: body, NewLineNum: int64(thread.Anchor.Line)}
	if thread.Anchor.Side == vcs.SideBase {
		reply.OldLineNum, reply.NewLineNum = reply.NewLineNum, 0
	}
	review, _, err := api.CreatePullReview(owner, r.name, r.index, gt.CreatePullReviewOptions{
		State: gt.ReviewStateComment, Comments: []gt.CreatePullReviewComment{reply},
	})
	r.forge.must(err)
	created, _, err := api.ListPullReviewComments(owner, r.name, r.index, review.ID)
	r.forge.must(err)
	return vcs.Comment{
		ID: created[0].ID, Thread: thread.ID, Author: r.account(by), Body: body, Created: created[0].Created,
	}
}

func (r *giteaRequest) approve(by User, body string) {
	options := gt.CreatePullReviewOptions{State: gt.ReviewStateApproved, Body: body}
	_, _, err := giteaAs(by).CreatePullReview(owner, r.name, r.index, options)
	r.forge.must(err)
}

func (r *giteaRequest) edit(comment vcs.Comment, body string) {
	api := giteaAs(User(comment.Author.Login))
	_, _, err := api.EditIssueComment(owner, r.name, comment.ID, gt.EditIssueCommentOption{Body: body})
	r.forge.must(err)
}

func (r *giteaRequest) comments() []vcs.Comment {
	listed, _, err := giteaAs("").ListIssueComments(owner, r.name, r.index, gt.ListIssueCommentOptions{})
	r.forge.must(err)
	var comments []vcs.Comment
	for _, c := range listed {
		author := User(c.Poster.UserName)
		comments = append(comments, vcs.Comment{
			ID: c.ID, Author: r.account(author), Own: author == bot, Body: c.Body, Created: c.Created,
		})
	}
	return comments
}

// threads asks the bot's client, because Gitea has no threads and the client makes them up from comments.
func (r *giteaRequest) threads() []vcs.Thread {
	client, err := gitea.New(config.Forge{URL: sharedGitea.server.URL, Token: sharedGitea.botToken}, nil, nil)
	r.forge.must(err)
	threads, err := client.Threads(r.forge.t.Context(), vcs.Ref{Repo: r.repo, Number: int(r.index)})
	r.forge.must(err)
	return threads
}

func (r *giteaRequest) reactions(comment vcs.Comment) []vcs.Reaction {
	listed, _, err := giteaAs("").GetIssueCommentReactions(owner, r.name, comment.ID)
	r.forge.must(err)
	var reactions []vcs.Reaction
	for _, reaction := range listed {
		reactions = append(reactions, vcs.Reaction(reaction.Reaction))
	}
	return reactions
}
