package forgetest

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// former is the account that the bot had before ReplaceAccount.
const former User = "former"

// history is when things happened to a request.
type history struct {
	updated time.Time
	heads   []headChange
}

// headChange is a push, or with the same commit as before, a new target.
type headChange struct {
	commit string
	at     time.Time
}

// stamp returns the time of a deed. It is a second after the last at least, since people are slower than tests.
func (f *fake) stamp() time.Time {
	f.clock = f.clock.Add(time.Second)
	if now := time.Now().UTC().Truncate(time.Second); now.After(f.clock) {
		f.clock = now
	}
	return f.clock
}

// touch follows a comment. GitLab then moves the request's time of update, but only once a minute.
func (r *fakeRequest) touch() {
	_, throttled := r.dialect.(*fakeGitLab)
	if !throttled || r.clock.Sub(r.history.updated) > time.Minute {
		r.history.updated = r.clock
	}
}

func (r *fakeRequest) recordHead() {
	r.history.updated = r.stamp()
	r.history.heads = append(r.history.heads, headChange{r.version.head, r.history.updated})
}

// ReplaceAccount gives the bot's credentials another account, as a new project token has on GitLab. The old one keeps
// its comments, and is a bot that may write, or else a person's. Only the fakes have it.
func (f *Forge) ReplaceAccount(wasBot bool) {
	f.t.Helper()
	core := offering[interface{ core() *fake }](f, "second account", f.backend).core()
	defer core.lock()()
	core.replaced, core.formerIsBot = true, wasBot
	if g, isGitHub := f.backend.(*fakeGitHub); isGitHub {
		for _, r := range g.reviews {
			if r.by == bot {
				r.by = former
			}
		}
	}
	for _, repo := range core.repos {
		for _, r := range repo.requests {
			for _, thread := range r.conversations {
				for _, comment := range thread.comments {
					if comment.author == bot {
						comment.author = former
					}
				}
			}
		}
	}
}

// EditAs has a user who may write change anyone's comment, on a fake.
func (m *MergeRequest) EditAs(by User, comment vcs.Comment, body string) {
	m.forge.t.Helper()
	r := offering[*fakeRequest](m.forge, "way to edit as another", m.request)
	defer r.lock()()
	edited := r.findComment(formatID(comment.ID))
	r.rewrite(edited, body)
	edited.editor = by
}

// SubmitReview submits an approving review with that text. GitLab has none.
func (m *MergeRequest) SubmitReview(by User, body string) {
	m.forge.t.Helper()
	if r, isGitea := m.request.(*giteaRequest); isGitea {
		r.approve(by, body)
		return
	}
	g, r := offering[*fakeGitHub](m.forge, "reviews", m.forge.backend), m.request.(*fakeRequest)
	defer g.lock()()
	approval := &review{id: newID(), on: r, state: "APPROVED", body: body, by: by, submitted: g.stamp()}
	g.reviews = append(g.reviews, approval)
	r.touch()
	g.emit(r.repo, "pull_request_review", by, object{
		"action": "submitted", "review": g.reviewJSON(approval), "pull_request": g.pullJSON(r, r.version),
	})
}

// HideActivity has GitHub keep the record of pushes from the bot, as it does for a private fork.
func (f *Forge) HideActivity() {
	f.t.Helper()
	g := offering[*fakeGitHub](f, "record of activity", f.backend)
	defer g.lock()()
	g.activityHidden = true
}

const nodePrefix = "NODE_"

func (g *fakeGitHub) reviewJSON(r *review) object {
	return object{
		"id": r.id, "node_id": nodePrefix + formatID(r.id), "state": r.state, "body": r.body,
		"user": g.userJSON(r.by), "submitted_at": orNull(r.submitted),
	}
}

// serveNode answers the query for a comment's edits, and the mutation that reacts to a review.
func (g *fakeGitHub) serveNode(query, node string) answer {
	id := strings.TrimPrefix(node, nodePrefix)
	times := func(published, edited time.Time) answer {
		return ok(object{"data": object{"node": object{"publishedAt": published, "lastEditedAt": orNull(edited)}}})
	}
	reacts := strings.Contains(query, "addReaction(")
	if reacts && !g.may("pull_requests", true) {
		return graphQLError("FORBIDDEN", "Resource not accessible by integration")
	}
	for _, r := range g.reviews {
		if formatID(r.id) == id {
			return times(r.submitted, time.Time{})
		}
	}
	if comment := g.commentByID(id); comment != nil && !reacts {
		return times(comment.created, comment.edited)
	}
	return graphQLError("NOT_FOUND", "Could not resolve to a node")
}

func (f *fake) commentByID(id string) *fakeComment {
	for _, repo := range f.repos {
		for _, r := range repo.requests {
			if comment := r.findComment(id); comment != nil {
				return comment
			}
		}
	}
	return nil
}

func (g *fakeGitHub) pullSource(r *fakeRequest) answer {
	retargets := []object{}
	for i, change := range r.history.heads[1:] {
		if change.commit == r.history.heads[i].commit {
			retargets = []object{{"createdAt": change.at}}
		}
	}
	return ok(object{"data": object{"repository": object{"pullRequest": object{
		"headRefName": r.Branch, "headRepository": object{"nameWithOwner": r.source.Path},
		"timelineItems": object{"nodes": retargets},
	}}}})
}

func (g *fakeGitHub) listActivity(c apiCall) answer {
	if g.activityHidden {
		return notFound
	}
	activities := []object{}
	for _, target := range g.repos {
		for _, r := range target.requests {
			for i, change := range slices.Backward(r.history.heads) {
				pushed := i == 0 || change.commit != r.history.heads[i-1].commit
				if pushed && r.source == c.repo && c.query("ref") == "refs/heads/"+r.Branch {
					activities = append(activities, object{"after": change.commit, "timestamp": change.at})
				}
			}
		}
	}
	return ok(activities)
}

func (g *fakeGitLab) serveHistory() {
	g.Handle("GET /api/v4/projects/{project}/merge_requests/{number}/versions", g.api(g.admit, g.listVersions))
	g.Handle("GET /api/v4/users/{user}", g.api(g.admit, func(c apiCall) answer {
		isFormer := c.PathValue("user") == formatID(g.account(former).ID)
		return ok(object{"id": number(c.PathValue("user")), "bot": isFormer && g.formerIsBot})
	}))
	g.Handle("POST /api/graphql", g.api(func(c apiCall) *answer {
		if c.Header.Get("Authorization") != "Bearer "+gitLabToken {
			return new(refuse(http.StatusUnauthorized, "Invalid token"))
		}
		return nil
	}, g.findNote))
}

func (g *fakeGitLab) listVersions(c apiCall) answer {
	var versions []object
	for _, change := range slices.Backward(c.request.history.heads) {
		versions = append(versions, object{"head_commit_sha": change.commit, "created_at": change.at})
	}
	return g.page(c, versions)
}

// findNote knows only the query for who last edited a note.
func (g *fakeGitLab) findNote(c apiCall) answer {
	_, after, _ := strings.Cut(decode[struct{ Query string }](c).Query, `note(id: "gid://gitlab/Note/`)
	id, _, _ := strings.Cut(after, `"`)
	var note object
	if comment := g.commentByID(id); comment != nil {
		if note = (object{"lastEditedBy": nil}); comment.editor != "" {
			note["lastEditedBy"] = g.userJSON(comment.editor)
		}
	}
	return ok(object{"data": object{"note": note}})
}

// noteUpdated moves with a reaction, a first reply and a resolved thread too.
func noteUpdated(c *fakeComment) time.Time {
	if len(c.reactions) > 0 || c.in.resolvedBy != "" || len(c.in.comments) > 1 || !c.edited.IsZero() {
		return c.created.Add(time.Second)
	}
	return c.created
}
