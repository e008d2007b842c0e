package gitea

import (
	"cmp"
	"net/http"
	"time"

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
	case p.Action != "created" && p.Action != "edited":
		return rest.Ignore("the action " + p.Action)
	}
	return vcs.Event{Kind: vcs.Commented, Number: p.Issue.Number, Comment: vcs.Comment{
		ID: p.Comment.ID, Author: p.Comment.User, Body: p.Comment.Body, Created: p.Comment.Created,
		Touched: p.Action == "edited",
	}}
}

func (p payload) review() vcs.Event {
	return vcs.Event{Kind: vcs.Reviewed, Number: p.PullRequest.Number}
}
