package gitlab

import (
	"cmp"
	"net/http"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// payload holds the few fields that we read of all events. The library's structs
// fail on real payloads whose other fields have changed type.
type payload struct {
	Kind string `json:"object_kind"`
	User struct {
		ID       int64
		Username string
	}
	Project      hookProject
	Attributes   attributes `json:"object_attributes"`
	MergeRequest struct {
		IID             int
		TargetProjectID int64  `json:"target_project_id"`
		TargetBranch    string `json:"target_branch"`
	} `json:"merge_request"`
	Changes struct {
		TargetBranch *struct{} `json:"target_branch"`
		Draft        struct{ Previous, Current bool }
	}
	Ref, Before, After string
}

type hookProject struct {
	ID   int64
	Path string `json:"path_with_namespace"`
}

// attributes are those of a merge request, a note or a pipeline.
type attributes struct {
	ID     int64
	IID    int
	Action string

	Oldrev          string
	TargetBranch    string `json:"target_branch"`
	TargetProjectID int64  `json:"target_project_id"`
	Target          hookProject
	LastCommit      struct{ ID string } `json:"last_commit"`

	Note         string
	Type         string
	NoteableType string `json:"noteable_type"`
	DiscussionID string `json:"discussion_id"`
	AuthorID     int64  `json:"author_id"`
	System       bool

	SHA, Ref, Status string
	Source           hookSource
	Tag              bool
}

// hookSource is the field "source": a string in a pipeline's event, and in a merge request's an object,
// which is ignored.
type hookSource string

func (s *hookSource) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*s = hookSource(data[1 : len(data)-1])
	}
	return nil
}

var readers = map[string]func(payload) vcs.Event{
	"merge_request": payload.mergeRequest,
	"note":          payload.note,
	"pipeline":      payload.pipeline,
	"push":          func(p payload) vcs.Event { return rest.BranchPush(p.Ref, p.Before, p.After) },
}

// ParseWebhook implements vcs.Forge, for project, group and system hooks.
func (c *Client) ParseWebhook(header http.Header, body []byte) (vcs.Event, error) {
	if !authentic(c.settings.WebhookSecret, header, body, time.Now()) {
		return vcs.Event{}, vcs.ErrSignature
	}
	// Other kinds use the same field names for other types, so the kind comes first.
	envelope, err := rest.DecodePayload[struct {
		Kind string `json:"object_kind"`
	}](header, body)
	if err != nil {
		return vcs.Event{}, err
	}
	event := rest.Ignore("the event " + cmp.Or(envelope.Kind, header.Get("X-Gitlab-Event")))
	if read, ok := readers[envelope.Kind]; ok {
		p, err := rest.DecodePayload[payload](header, body)
		if err != nil {
			return vcs.Event{}, err
		}
		event = read(p)
		event.Repo = cmp.Or(event.Repo, vcs.Repo{ID: p.Project.ID, Path: p.Project.Path})
		event.Sender = vcs.User{ID: p.User.ID, Login: p.User.Username}
	}
	event.Delivery = cmp.Or(header.Get("Webhook-Id"), header.Get("Idempotency-Key"))
	return rest.Checked(event)
}

var requestActions = map[string]vcs.EventKind{
	"open": vcs.Opened, "reopen": vcs.Reopened, "close": vcs.Closed, "merge": vcs.Closed,
	"approval": vcs.GateChanged, "approved": vcs.GateChanged,
	"unapproval": vcs.GateChanged, "unapproved": vcs.GateChanged,
}

func (p payload) mergeRequest() vcs.Event {
	a := p.Attributes
	event := vcs.Event{
		Kind: requestActions[a.Action], Repo: vcs.Repo{ID: a.TargetProjectID, Path: a.Target.Path},
		Number: a.IID, Head: a.LastCommit.ID, Branch: a.TargetBranch,
	}
	switch {
	case event.Kind != "": // the action says it all
	case a.Action != "update" && a.Action != "":
		return rest.Ignore("the action " + a.Action)
	case a.Oldrev != "":
		event.Kind = vcs.Pushed
	case p.Changes.TargetBranch != nil:
		event.Kind = vcs.Retargeted
	case p.Changes.Draft.Previous && !p.Changes.Draft.Current:
		event.Kind = vcs.Ready
	default:
		event.Kind = vcs.Updated
	}
	return event
}

func (p payload) note() vcs.Event {
	a := p.Attributes
	switch {
	case a.NoteableType != "MergeRequest" || a.System:
		return rest.Ignore("a note that is no comment on a merge request")
	case a.Action != "create" && a.Action != "update" && a.Action != "":
		return rest.Ignore("the action " + a.Action)
	}
	comment := vcs.Comment{ID: a.ID, Author: vcs.User{ID: a.AuthorID, Login: p.User.Username}, Body: a.Note}
	comment.Touched = a.Action == "update"
	if a.Type != "" {
		comment.Thread = a.DiscussionID
	}
	return vcs.Event{Kind: vcs.Commented, Number: p.MergeRequest.IID, Comment: comment}
}

// pipeline cannot tell whether a pipeline has our status, since the event lists only CI's own jobs.
func (p payload) pipeline() vcs.Event {
	a, mr := p.Attributes, p.MergeRequest
	event := vcs.Event{Kind: vcs.GateChanged, Number: mr.IID, Head: a.SHA}
	switch {
	case a.Tag, a.Source == "parent_pipeline", mr.IID != 0 && mr.TargetProjectID != p.Project.ID:
		return rest.Ignore("a pipeline that gates no merge request of this project")
	case !onTrain(a.Ref):
		return event
	case a.Status == "failed", a.Status == "canceled":
		event.Kind = vcs.MergeDequeued
	default:
		event.Kind = vcs.MergeQueued
	}
	event.GitRef, event.Branch = a.Ref, mr.TargetBranch
	return event
}
