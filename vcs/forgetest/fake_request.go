package forgetest

import (
	"slices"
	"time"

	"github.com/leadline-bot/leadline/vcs"
)

// version is one diff of a merge request: from base, the merge base with the
// target's tip start, to head.
type version struct{ start, base, head string }

type fakeRequest struct {
	*fake
	Change
	repo, source *fakeRepo
	number       int
	isOpen       bool

	version, former version
	// apiLag and refLag count the reads and fetches that still see the former version.
	apiLag, refLag int

	conversations []*conversation
	history       history
}

// conversation is a thread, or a top-level comment with any replies.
type conversation struct {
	id string
	// anchor has no path at the top level. It counts lines in the version at.
	anchor     vcs.Anchor
	at         version
	outdated   bool
	resolvedBy User
	// discussion is set for one at the top level that was started as a thread.
	discussion bool
	comments   []*fakeComment
}

func (c *conversation) inline() bool { return c.anchor.Path != "" }

type fakeComment struct {
	id        int64
	in        *conversation
	author    User
	body      string
	created   time.Time
	edited    time.Time
	editor    User
	reactions []vcs.Reaction
}

// newVersion follows a push or a new target, and carries the threads along.
func (r *fakeRequest) newVersion() {
	head, start := r.source.branches[r.Branch], r.repo.branches[r.Target]
	if r.Fork {
		r.git(r.repo, "fetch", "--quiet", r.source.dir, head)
	}
	r.former, r.version = r.version, version{start, r.git(r.repo, "merge-base", start, head), head}
	r.recordHead()
	r.apiLag, r.refLag = r.lag, -1
	if r.lag > 0 {
		r.refLag = 1
	} else {
		r.moveHeadRef()
	}
	for _, c := range r.conversations {
		if c.inline() && !c.outdated {
			r.carry(c)
		}
	}
}

func (r *fakeRequest) moveHeadRef() {
	r.git(r.repo, "update-ref", r.dialect.headRef(r.number), r.version.head)
}

// carry moves a thread to the newest version, or marks it outdated if its lines did not last.
func (r *fakeRequest) carry(c *conversation) {
	from, to, moved := c.at.head, r.version.head, c.anchor
	if moved.Side == vcs.SideBase {
		from, to = c.at.base, r.version.base
	}
	moved.Line = r.follow(r.repo, from, to, moved.Path, moved.Line)
	if moved.StartLine != 0 {
		moved.StartLine = r.follow(r.repo, from, to, moved.Path, moved.StartLine)
	}
	if moved.OldLine != 0 {
		moved.OldLine = r.follow(r.repo, c.at.base, r.version.base, moved.Path, moved.OldLine)
	}
	c.outdated = moved.Line == 0 || moved.Line-moved.First() != c.anchor.Line-c.anchor.First()
	if !c.outdated {
		c.anchor, c.at = moved, r.version
	}
}

// read returns the version that the API shows now, which is empty at first.
func (r *fakeRequest) read() version {
	if r.apiLag > 0 {
		r.apiLag--
		return r.former
	}
	return r.version
}

// mergeCommit merges head into the target's tip, on no branch.
func (r *fakeRequest) mergeCommit() string {
	tip := r.repo.branches[r.Target]
	tree := r.git(r.repo, "merge-tree", "--write-tree", tip, r.version.head)
	return r.git(r.repo, "commit-tree", "-p", tip, "-p", r.version.head, "-m", "Merge "+formatID(newID()), tree)
}

// start begins a conversation.
func (r *fakeRequest) start(by User, anchor vcs.Anchor, at version, body string) *fakeComment {
	c := &conversation{anchor: anchor, at: at}
	r.conversations = append(r.conversations, c)
	return r.add(c, by, body)
}

func (r *fakeRequest) add(c *conversation, by User, body string) *fakeComment {
	comment := &fakeComment{id: newID(), in: c, author: by, body: body, created: r.stamp()}
	r.touch()
	c.comments = append(c.comments, comment)
	if c.id == "" {
		c.id = formatID(comment.id)
	}
	r.dialect.commented(r, comment, false)
	return comment
}

func (r *fakeRequest) rewrite(comment *fakeComment, body string) {
	comment.body, comment.edited, comment.editor = body, r.stamp(), comment.author
	r.touch()
	r.dialect.commented(r, comment, true)
}

func (r *fakeRequest) conversation(id string) *conversation {
	if i := slices.IndexFunc(r.conversations, func(c *conversation) bool { return c.id == id }); i >= 0 {
		return r.conversations[i]
	}
	return nil
}

func (r *fakeRequest) findComment(id string) *fakeComment {
	for _, c := range r.conversations {
		for _, comment := range c.comments {
			if formatID(comment.id) == id {
				return comment
			}
		}
	}
	return nil
}

// react reports whether the reaction is new.
func (c *fakeComment) react(reaction vcs.Reaction) bool {
	isNew := !slices.Contains(c.reactions, reaction)
	if isNew {
		c.reactions = append(c.reactions, reaction)
	}
	return isNew
}

func (r *fakeRequest) vcsComment(c *fakeComment) vcs.Comment {
	comment := vcs.Comment{
		ID: c.id, Author: r.account(c.author), Own: c.author == bot, Body: c.body, Created: c.created,
	}
	if c.in.inline() {
		comment.Thread = c.in.id
	}
	return comment
}
