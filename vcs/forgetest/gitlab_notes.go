package forgetest

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/vcs"
)

const maxNote = 1_000_000

var (
	quickAction = regexp.MustCompile(`(?i)^/(approve|unapprove|merge|rebase|draft|ready|target_branch|` +
		`submit_review|request_review|assign_reviewer|` +
		`run_pipeline|close|reopen|title|label|unlabel|relabel|todo|done|subscribe|award|shrug|` +
		`assign|unassign|milestone|spend|lock|unlock)( |$)`)
	fenceLine = regexp.MustCompile("^ {0,3}(`{3,}|~{3,})(.*)")
)

// quickActions takes the commands out of a note. Only fences protect one here,
// where GitLab also skips HTML blocks and inline code.
func quickActions(body string) (text string, commands []string) {
	var kept []string
	fence := ""
	for line := range strings.SplitSeq(strings.ReplaceAll(body, "\r", ""), "\n") {
		switch match := fenceLine.FindStringSubmatch(line); {
		case fence == "" && quickAction.MatchString(line):
			commands = append(commands, line)
			continue
		case match == nil:
		case fence == "" && !strings.Contains(match[2], "`"):
			fence = match[1]
		case fence != "" && strings.HasPrefix(match[1], fence) && strings.TrimSpace(match[2]) == "":
			fence = ""
		}
		kept = append(kept, line)
	}
	return strings.TrimRight(strings.Join(kept, "\n"), " \t\n"), commands
}

// withNote hands save the text of a note as GitLab stores it.
func (g *fakeGitLab) withNote(c apiCall, save func(text string) answer) answer {
	text, commands := quickActions(decode[struct{ Body string }](c).Body)
	if len(commands) > 0 {
		g.t.Errorf("the bot ran the quick actions %q", commands)
	}
	switch {
	case text == "" && len(commands) > 0:
		return answer{http.StatusAccepted, object{"commands_changes": object{}}}
	case text == "":
		return badRequest(`Note {:note=>["can't be blank"]}`)
	case utf8.RuneCountInString(text) > maxNote:
		return badRequest(`Note {:note=>["is too long (maximum is 1000000 characters)"]}`)
	}
	return save(text)
}

func noteType(c *conversation) *string {
	switch {
	case c.inline():
		return new("DiffNote")
	case len(c.comments) > 1, c.discussion:
		return new("DiscussionNote")
	}
	return nil
}

func (c *conversation) unresolved() bool { return noteType(c) != nil && c.resolvedBy == "" }

type position struct {
	Type     string `json:"position_type"`
	BaseSHA  string `json:"base_sha"`
	StartSHA string `json:"start_sha"`
	HeadSHA  string `json:"head_sha"`
	OldPath  string `json:"old_path"`
	NewPath  string `json:"new_path"`
	OldLine  int    `json:"old_line,omitempty"`
	NewLine  int    `json:"new_line,omitempty"`
}

func (g *fakeGitLab) noteJSON(c *fakeComment) object {
	thread := c.in
	note := object{
		"id": c.id, "type": noteType(thread), "body": c.body, "author": g.userJSON(c.author), "created_at": c.created,
		"system": false, "resolvable": noteType(thread) != nil, "resolved": thread.resolvedBy != "", "resolved_by": nil,
		"updated_at": noteUpdated(c),
	}
	if thread.resolvedBy != "" {
		note["resolved_by"] = g.userJSON(thread.resolvedBy)
	}
	if a := thread.anchor; thread.inline() {
		at := position{"text", thread.at.base, thread.at.start, thread.at.head, a.Path, a.Path, a.OldLine, a.Line}
		if a.OldPath != "" {
			at.OldPath = a.OldPath
		}
		if a.Side == vcs.SideBase {
			at.OldLine, at.NewLine = a.Line, 0
		}
		note["position"] = at
	}
	return note
}

func (g *fakeGitLab) discussionJSON(c *conversation) object {
	var notes []object
	for _, comment := range c.comments {
		notes = append(notes, g.noteJSON(comment))
	}
	if c.outdated {
		notes = append(notes, g.systemNote("changed this line in a later version of the diff"))
	}
	return object{"id": c.id, "individual_note": noteType(c) == nil, "notes": notes}
}

// systemNote has the bot as its author, like the system notes that the bot's own actions cause.
func (g *fakeGitLab) systemNote(body string) object {
	return object{"id": 1, "system": true, "body": body, "author": g.userJSON(bot)}
}

func (g *fakeGitLab) listDiscussions(c apiCall) answer {
	discussions := []object{
		{"id": "system", "individual_note": true, "notes": []object{g.systemNote("added 1 commit")}},
	}
	for _, conversation := range c.request.conversations {
		discussions = append(discussions, g.discussionJSON(conversation))
	}
	return g.page(c, discussions)
}

func (g *fakeGitLab) createNote(c apiCall) answer {
	return g.withNote(c, func(text string) answer {
		return created(g.noteJSON(c.request.start(bot, vcs.Anchor{}, version{}, text)))
	})
}

func (g *fakeGitLab) editNote(c apiCall) answer {
	comment := c.request.findComment(c.PathValue("id"))
	switch {
	case comment == nil:
		return notFound
	case comment.author != bot:
		return refuse(http.StatusForbidden, "403 Forbidden")
	}
	return g.withNote(c, func(text string) answer {
		c.request.rewrite(comment, text)
		return ok(g.noteJSON(comment))
	})
}

func (g *fakeGitLab) createReply(c apiCall) answer {
	thread := c.request.conversation(c.PathValue("id"))
	if thread == nil {
		return notFound
	}
	return g.withNote(c, func(text string) answer { return created(g.noteJSON(c.request.add(thread, bot, text))) })
}

func (g *fakeGitLab) createDiscussion(c apiCall) answer {
	at, v := decode[struct{ Position position }](c).Position, c.request.version
	if at == (position{}) {
		return g.withNote(c, func(text string) answer {
			thread := c.request.start(bot, vcs.Anchor{}, version{}, text).in
			thread.discussion = true
			return created(g.discussionJSON(thread))
		})
	}
	file, line := changedFile{at.OldPath, at.NewPath}, diffLine{1, at.OldLine, at.NewLine}
	if at.Type != "text" || (version{at.StartSHA, at.BaseSHA, at.HeadSHA}) != v {
		return badRequest(`Note {:position=>["is incomplete"]}`)
	}
	// Unchanged lines outside the hunks count too, if both their numbers are right.
	if !slices.Contains(g.changedFiles(c.repo, v.base, v.head), file) ||
		len(g.patch(c.repo, v.base, v.head, file, shownContext)) > maxPatch ||
		!slices.Contains(diffLines(g.patch(c.repo, v.base, v.head, file, wholeFile)), line) {
		return badRequest(`Note {:line_code=>["can't be blank", "must be a valid line code"]}`)
	}
	anchor := vcs.Anchor{Path: at.NewPath, Line: at.NewLine, OldLine: at.OldLine}
	if at.NewLine == 0 {
		anchor = vcs.Anchor{Path: at.NewPath, Side: vcs.SideBase, Line: at.OldLine}
	}
	if at.OldPath != at.NewPath {
		anchor.OldPath = at.OldPath
	}
	return g.withNote(c, func(text string) answer {
		return created(g.discussionJSON(c.request.start(bot, anchor, v, text).in))
	})
}

func (g *fakeGitLab) resolveDiscussion(c apiCall) answer {
	thread := c.request.conversation(c.PathValue("id"))
	switch {
	case thread == nil:
		return notFound
	case noteType(thread) == nil:
		return refuse(http.StatusForbidden, "403 Forbidden")
	}
	thread.resolvedBy = ""
	if decode[struct{ Resolved bool }](c).Resolved {
		thread.resolvedBy = bot
		g.threadResolved(c.request)
	}
	return ok(g.discussionJSON(thread))
}

// threadResolved sends an event only when no thread is left open.
func (g *fakeGitLab) threadResolved(r *fakeRequest) {
	if !slices.ContainsFunc(r.conversations, (*conversation).unresolved) {
		g.requestChanged(r, vcs.Updated, "")
	}
}

// ResolveAll has a person resolve every thread on GitLab.
func (m *MergeRequest) ResolveAll(by User) {
	m.forge.t.Helper()
	g, r := m.forge.gitLab(), m.request.(*fakeRequest)
	defer g.lock()()
	for _, thread := range r.conversations {
		if thread.unresolved() {
			thread.resolvedBy = by
			g.threadResolved(r)
		}
	}
}

var gitLabEmoji = map[string]vcs.Reaction{
	"eyes": vcs.ReactionSeen, "thumbsup": vcs.ReactionDone, "confused": vcs.ReactionRefused,
}

func (g *fakeGitLab) awardEmoji(c apiCall) answer {
	comment, name := c.request.findComment(c.PathValue("id")), decode[struct{ Name string }](c).Name
	reaction := gitLabEmoji[name]
	switch {
	case comment == nil, reaction == "":
		return notFound
	case !comment.react(reaction):
		return refuse(http.StatusNotFound, "404 Award Emoji Name has already been taken Not Found")
	}
	return created(object{"id": newID(), "name": name})
}

func (g *fakeGitLab) suggestedLines(_ *fakeRequest, at vcs.Anchor, info string) (first, last int, err error) {
	var above, below int
	if _, err := fmt.Sscanf(info, "suggestion:-%d+%d", &above, &below); err != nil && info != "suggestion" {
		return 0, 0, errors.New("GitLab shows this fence as plain code: " + info)
	}
	return at.Line - min(above, 100), at.Line + min(below, 100), nil
}
