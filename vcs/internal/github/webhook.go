package github

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// payload holds the few fields that we read of all events, so that a change to
// any other cannot break the decoding.
type payload struct {
	Action     string
	Sender     vcs.User
	Repository struct {
		ID       int64
		FullName string `json:"full_name"`
	}
	Installation struct {
		ID      int64
		Account vcs.User
	}
	PullRequest pull `json:"pull_request"`
	Changes     struct{ Base *struct{} }
	Issue       struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	Comment struct {
		ID        int64
		InReplyTo int64 `json:"in_reply_to_id"`
		User      vcs.User
		Body      string
		Created   time.Time `json:"created_at"`
	}
	Review struct {
		ID   int64
		Body string
	}
	CheckRun   check `json:"check_run"`
	CheckSuite check `json:"check_suite"`
	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
	Ref, Before, After string
}

type pull struct {
	Number     int
	Head, Base struct {
		SHA, Ref string
		Repo     struct{ ID int64 }
	}
}

type check struct {
	Name         string
	HeadSHA      string `json:"head_sha"`
	ExternalID   string `json:"external_id"`
	PullRequests []pull `json:"pull_requests"`
}

// readers has an entry for each event that the App subscribes to.
var readers = map[string]func(payload) vcs.Event{
	"pull_request":                payload.pullRequest,
	"issue_comment":               payload.issueComment,
	"pull_request_review_comment": payload.reviewComment,
	"pull_request_review":         payload.review,
	"check_run":                   payload.checkRun,
	"check_suite":                 func(p payload) vcs.Event { return p.rerun(p.CheckSuite) },
	"merge_group":                 payload.mergeGroup,
	"installation":                payload.installed,
	"installation_repositories":   payload.installed,
	"push":                        func(p payload) vcs.Event { return rest.BranchPush(p.Ref, p.Before, p.After) },
}

// ParseWebhook implements vcs.Forge.
func (c *Client) ParseWebhook(header http.Header, body []byte) (vcs.Event, error) {
	signature := strings.TrimPrefix(header.Get("X-Hub-Signature-256"), "sha256=")
	if err := rest.VerifyHMAC(c.settings.WebhookSecret, signature, body); err != nil {
		return vcs.Event{}, err
	}
	name := header.Get("X-GitHub-Event")
	event := rest.Ignore("the event " + name)
	if read, ok := readers[name]; ok {
		p, err := rest.DecodePayload[payload](header, body)
		if err != nil {
			return vcs.Event{}, err
		}
		event = read(p)
		event.Repo = vcs.Repo{ID: p.Repository.ID, Path: p.Repository.FullName, Installation: p.Installation.ID}
		event.Sender = p.Sender
	}
	event.Delivery = header.Get("X-GitHub-Delivery")
	return rest.Checked(event)
}

var pullActions = map[string]vcs.EventKind{
	"opened": vcs.Opened, "synchronize": vcs.Pushed, "reopened": vcs.Reopened,
	"ready_for_review": vcs.Ready, "converted_to_draft": vcs.Updated, "closed": vcs.Closed,
}

func (p payload) pullRequest() vcs.Event {
	kind, ok := pullActions[p.Action]
	if p.Action == "edited" && p.Changes.Base != nil {
		kind = vcs.Retargeted
	} else if !ok {
		return p.ignoreAction()
	}
	return vcs.Event{
		Kind: kind, Number: p.PullRequest.Number, Head: p.PullRequest.Head.SHA, Branch: p.PullRequest.Base.Ref,
	}
}

func (p payload) ignoreAction() vcs.Event { return rest.Ignore("the action " + p.Action) }

func (p payload) issueComment() vcs.Event {
	if p.Issue.PullRequest == nil {
		return rest.Ignore("a comment on an issue")
	}
	return p.comment(p.Issue.Number, "")
}

func (p payload) reviewComment() vcs.Event {
	return p.comment(p.PullRequest.Number, threadID(p.Comment.ID, p.Comment.InReplyTo))
}

func (p payload) comment(number int, thread string) vcs.Event {
	if p.Action != "created" && p.Action != "edited" {
		return p.ignoreAction()
	}
	return vcs.Event{Kind: vcs.Commented, Number: number, Comment: vcs.Comment{
		ID: p.Comment.ID, Thread: thread, Author: p.Comment.User, Body: p.Comment.Body, Created: p.Comment.Created,
		Touched: p.Action == "edited",
	}}
}

func (p payload) review() vcs.Event {
	if p.Action != "submitted" && p.Action != "edited" {
		return p.ignoreAction()
	}
	return vcs.Event{Kind: vcs.Commented, Number: p.PullRequest.Number, Comment: vcs.Comment{
		ID: p.Review.ID, Review: true, Body: p.Review.Body, Touched: p.Action == "edited",
	}}
}

func (p payload) checkRun() vcs.Event {
	if p.CheckRun.Name != vcs.CheckName {
		return rest.Ignore("another check")
	}
	return p.rerun(p.CheckRun)
}

func (p payload) rerun(c check) vcs.Event {
	if p.Action != "rerequested" {
		return p.ignoreAction()
	}
	event := vcs.Event{Kind: vcs.Rerun, Head: c.HeadSHA}
	if number, err := strconv.Atoi(c.ExternalID); err == nil {
		event.Number = number
	} else if pulls := c.PullRequests; len(pulls) == 1 && pulls[0].Base.Repo.ID == p.Repository.ID {
		// The list also holds requests from this branch into other repositories.
		event.Number = pulls[0].Number
	}
	return event
}

var mergeGroupActions = map[string]vcs.EventKind{"checks_requested": vcs.MergeQueued, "destroyed": vcs.MergeDequeued}

func (p payload) mergeGroup() vcs.Event {
	kind, ok := mergeGroupActions[p.Action]
	if !ok {
		return p.ignoreAction()
	}
	group := p.MergeGroup
	event := vcs.Event{
		Kind: kind, Head: group.HeadSHA, GitRef: group.HeadRef,
		Base: group.BaseSHA, Branch: strings.TrimPrefix(group.BaseRef, "refs/heads/"),
	}
	if match := queueRef.FindStringSubmatch(group.HeadRef); match != nil {
		event.Number, _ = strconv.Atoi(match[2]) // digits only
	}
	return event
}
