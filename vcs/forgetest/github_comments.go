package forgetest

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/vcs"
)

const maxGitHubComment = 65536

var (
	gitHubSides     = map[vcs.Side]string{vcs.SideHead: "RIGHT", vcs.SideBase: "LEFT"}
	gitHubReactions = []vcs.Reaction{"+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"}
)

func bodyProblem(body string) string {
	switch {
	case strings.TrimSpace(body) == "":
		return "Body cannot be blank"
	case len(body) > maxGitHubComment || !utf8.ValidString(body):
		return "Body is too long (maximum is 65536 characters)"
	}
	return ""
}

func (g *fakeGitHub) commentJSON(c *fakeComment) object {
	comment := object{
		"id": c.id, "node_id": nodePrefix + formatID(c.id), "body": c.body, "user": g.userJSON(c.author),
		"created_at": c.created, "updated_at": cmp.Or(c.edited, c.created),
	}
	if !c.in.inline() {
		return comment
	}
	at := c.in.anchor
	comment["path"], comment["side"] = at.Path, gitHubSides[at.Side]
	comment["original_line"], comment["original_start_line"] = at.Line, orNull(at.StartLine)
	comment["line"], comment["start_line"] = nil, nil
	if !c.in.outdated {
		comment["line"], comment["start_line"] = at.Line, orNull(at.StartLine)
	}
	if first := c.in.comments[0]; first != c {
		comment["in_reply_to_id"] = first.id
	}
	return comment
}

// findComment keeps the two kinds of comment apart, as their ids are.
func (g *fakeGitHub) findComment(c apiCall, inline bool) (*fakeRequest, *fakeComment) {
	for _, r := range c.repo.requests {
		if comment := r.findComment(c.PathValue("id")); comment != nil && comment.in.inline() == inline {
			return r, comment
		}
	}
	return nil, nil
}

func (g *fakeGitHub) listComments(inline bool) handler {
	return func(c apiCall) answer {
		var comments []object
		for _, conversation := range c.request.conversations {
			if conversation.inline() == inline {
				for _, comment := range conversation.comments {
					comments = append(comments, g.commentJSON(comment))
				}
			}
		}
		slices.SortFunc(comments, func(a, b object) int { return cmp.Compare(a["id"].(int64), b["id"].(int64)) })
		return g.page(c, comments)
	}
}

type commentBody struct {
	Body      string
	InReplyTo int64 `json:"in_reply_to"`
}

func (g *fakeGitHub) createComment(c apiCall) answer {
	body := decode[commentBody](c).Body
	if problem := bodyProblem(body); problem != "" {
		return invalid(problem)
	}
	return created(g.commentJSON(c.request.start(bot, vcs.Anchor{}, version{}, body)))
}

func (g *fakeGitHub) createReply(c apiCall) answer {
	reply := decode[commentBody](c)
	thread := c.request.conversation(formatID(reply.InReplyTo))
	if thread == nil || !thread.inline() {
		return notFound
	}
	if problem := bodyProblem(reply.Body); problem != "" {
		return invalid(problem)
	}
	return created(g.commentJSON(c.request.add(thread, bot, reply.Body)))
}

func (g *fakeGitHub) editComment(inline bool) handler {
	return func(c apiCall) answer {
		r, comment := g.findComment(c, inline)
		body := decode[commentBody](c).Body
		switch {
		case comment == nil:
			return notFound
		case bodyProblem(body) != "":
			return invalid(bodyProblem(body))
		case comment.author != bot && comment.author != former:
			// GitHub allows it to anyone who may write.
			g.t.Errorf("the bot edited a comment by %s", comment.author)
		}
		r.rewrite(comment, body)
		return ok(g.commentJSON(comment))
	}
}

func (g *fakeGitHub) createReaction(inline bool) handler {
	return func(c apiCall) answer {
		_, comment := g.findComment(c, inline)
		content := decode[struct{ Content vcs.Reaction }](c).Content
		switch {
		case comment == nil:
			return notFound
		case !slices.Contains(gitHubReactions, content):
			return invalid("Content is not included in the list")
		case comment.react(content):
			return created(object{"content": content})
		}
		return ok(object{"content": content})
	}
}
