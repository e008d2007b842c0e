package forgetest

import (
	"net/http"
	"slices"
)

// deleteComment serves both fakes. A thread goes with its last comment.
func (f *fake) deleteComment(r *fakeRequest, comment *fakeComment) answer {
	if comment == nil {
		return notFound
	}
	thread := comment.in
	if comment.author != bot || (comment == thread.comments[0] && len(thread.comments) > 1) {
		f.t.Errorf("the bot deleted a comment that is not its own, or that has replies: %s", comment.body)
	}
	thread.comments = slices.DeleteFunc(thread.comments, func(other *fakeComment) bool { return other == comment })
	r.conversations = slices.DeleteFunc(r.conversations, func(c *conversation) bool { return len(c.comments) == 0 })
	return answer{status: http.StatusNoContent}
}

func (g *fakeGitHub) deleteOfKind(inline bool) handler {
	return func(c apiCall) answer { return g.deleteComment(g.findComment(c, inline)) }
}

func (g *fakeGitLab) deleteNote(c apiCall) answer {
	return g.deleteComment(c.request, c.request.findComment(c.PathValue("id")))
}
