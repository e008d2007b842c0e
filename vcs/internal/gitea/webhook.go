package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// payload holds the few fields that we read of all events.
type payload struct {
	Action     string
	Sender     vcs.User
	Repository struct {
		ID       int64
		FullName string `json:"full_name"`
	}
	PullRequest struct {
		Number     int
		Head, Base struct{ SHA, Ref string }
	} `json:"pull_request"`
	Changes struct{ Ref, Title *struct{} }
	IsPull  bool `json:"is_pull"`
	Issue   struct{ Number int }
	Comment struct {
		ID      int64
		User    vcs.User
		Body    string
		Created time.Time `json:"created_at"`
	}
	Ref, Before, After string
}

// readers is keyed by the header X-Gitea-Event, where "pull_request_comment" is a review.
var readers = map[string]func(payload) vcs.Event{
	"pull_request":          payload.pullRequest,
	"issue_comment":         payload.comment,
	"pull_request_comment":  payload.review,
	"pull_request_approved": payload.review,
	"pull_request_rejected": payload.review,
	"push":                  func(p payload) vcs.Event { return rest.BranchPush(p.Ref, p.Before, p.After) },
}

// ParseWebhook implements vcs.Forge.
func (c *Client) ParseWebhook(header http.Header, body []byte) (vcs.Event, error) {
	field := func(name string) string { return cmp.Or(header.Get("X-Gitea-"+name), header.Get("X-Forgejo-"+name)) }
	if err := rest.VerifyHMAC(c.settings.WebhookSecret, field("Signature"), body); err != nil {
		return vcs.Event{}, err
	}
	event := rest.Ignore("the event " + field("Event"))
	if read, ok := readers[field("Event")]; ok {
		p, err := rest.DecodePayload[payload](header, body)
		if err != nil {
			return vcs.Event{}, err
		}
		event = read(p)
		event.Repo, event.Sender = vcs.Repo{ID: p.Repository.ID, Path: p.Repository.FullName}, p.Sender
	}
	event.Delivery = field("Delivery")
	return rest.Checked(event)
}

var pullActions = map[string]vcs.EventKind{
	"opened": vcs.Opened, "synchronized": vcs.Pushed, "reopened": vcs.Reopened, "closed": vcs.Closed,
}

func (p payload) pullRequest() vcs.Event {
	kind, ok := pullActions[p.Action]
	switch {
	case p.Action == "edited" && p.Changes.Ref != nil:
		kind = vcs.Retargeted
	case p.Action == "edited" && p.Changes.Title != nil:
		kind = vcs.Updated // a draft is known by its title
	case !ok:
		return rest.Ignore("the action " + p.Action)
	}
	return vcs.Event{
		Kind: kind, Number: p.PullRequest.Number, Head: p.PullRequest.Head.SHA, Branch: p.PullRequest.Base.Ref,
	}
}

func (p payload) comment() vcs.Event {
	switch {
	case !p.IsPull:
		return rest.Ignore("a comment on an issue")
	case p.Action != "created":
		return rest.Ignore("the action " + p.Action)
	}
	return vcs.Event{Kind: vcs.Commented, Number: p.Issue.Number, Comment: vcs.Comment{
		ID: p.Comment.ID, Author: p.Comment.User, Body: p.Comment.Body, Created: p.Comment.Created,
	}}
}

func (p payload) review() vcs.Event {
	return vcs.Event{Kind: vcs.Reviewed, Number: p.PullRequest.Number}
}

// EventComments implements vcs.Forge. A reply's payload names no thread, and a
// review's names no review, which is taken to be the sender's newest.
func (c *Client) EventComments(ctx context.Context, event vcs.Event) ([]vcs.Comment, error) {
	self, err := c.ownUser(ctx)
	if err != nil {
		return nil, err
	}
	all, err := c.session(ctx, event.Repo).codeComments(event.Number)
	if err != nil {
		return nil, err
	}
	threadOf := map[int64]vcs.Comment{}
	for _, thread := range groupIntoThreads(all, self) {
		for _, comment := range thread.Comments {
			threadOf[comment.ID] = comment
		}
	}
	if event.Kind == vcs.Commented {
		comment := event.Comment
		comment.Thread, comment.Own = threadOf[comment.ID].Thread, comment.Author.ID == self.ID
		return []vcs.Comment{comment}, nil
	}
	newest, err := c.session(ctx, event.Repo).newestReview(event.Number, event.Sender)
	var comments []vcs.Comment
	for _, item := range all {
		if item.ReviewID == newest && user(item.Reviewer).ID == event.Sender.ID {
			comments = append(comments, threadOf[item.ID])
		}
	}
	return comments, err
}

func (s session) newestReview(number int, by vcs.User) (int64, error) {
	reviews, err := s.reviews(number)
	for _, review := range slices.Backward(reviews) {
		submitted := review.State != gt.ReviewStatePending && review.State != gt.ReviewStateRequestReview
		if submitted && user(review.Reviewer).ID == by.ID {
			return review.ID, nil
		}
	}
	return 0, err
}
