package forgetest

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

func (r *fakeRequest) head() string {
	defer r.lock()()
	return r.version.head
}

func (r *fakeRequest) gate() vcs.Status {
	defer r.lock()()
	return r.dialect.gateOf(r)
}

func (r *fakeRequest) retarget(branch string) {
	defer r.lock()()
	former := r.Target
	r.Target = branch
	r.newVersion()
	r.dialect.requestChanged(r, vcs.Retargeted, former)
}

func (r *fakeRequest) ready() {
	defer r.lock()()
	r.Draft = false
	r.dialect.requestChanged(r, vcs.Ready, "")
}

func (r *fakeRequest) setOpen(open bool) {
	defer r.lock()()
	kind := vcs.Closed
	r.isOpen = open
	if open {
		kind = vcs.Reopened
		r.newVersion()
	}
	r.dialect.requestChanged(r, kind, "")
}

func (r *fakeRequest) merge() bool {
	defer r.lock()()
	if !r.isOpen || r.Draft || (r.repo.required[r.Target] && !r.dialect.mergeable(r)) {
		return false
	}
	r.git(r.repo, "update-ref", "refs/heads/"+r.Target, r.mergeCommit())
	r.isOpen = false
	r.dialect.requestChanged(r, vcs.Closed, "")
	r.scanBranches(r.repo)
	return true
}

func (r *fakeRequest) comment(by User, thread *vcs.Thread, body string) vcs.Comment {
	defer r.lock()()
	if thread == nil {
		return r.vcsComment(r.start(by, vcs.Anchor{}, version{}, body))
	}
	return r.vcsComment(r.add(r.conversation(thread.ID), by, body))
}

func (r *fakeRequest) edit(comment vcs.Comment, body string) {
	defer r.lock()()
	r.rewrite(r.findComment(formatID(comment.ID)), body)
}

func (r *fakeRequest) comments() (comments []vcs.Comment) {
	defer r.lock()()
	for _, c := range r.conversations {
		if !c.inline() {
			for _, comment := range c.comments {
				comments = append(comments, r.vcsComment(comment))
			}
		}
	}
	return comments
}

func (r *fakeRequest) threads() (threads []vcs.Thread) {
	defer r.lock()()
	for _, c := range r.conversations {
		if c.inline() {
			thread := vcs.Thread{ID: c.id, Anchor: c.anchor, Outdated: c.outdated, Resolved: c.resolvedBy != ""}
			for _, comment := range c.comments {
				thread.Comments = append(thread.Comments, r.vcsComment(comment))
			}
			threads = append(threads, thread)
		}
	}
	return threads
}

func (r *fakeRequest) reactions(comment vcs.Comment) []vcs.Reaction {
	defer r.lock()()
	return slices.Clone(r.findComment(formatID(comment.ID)).reactions)
}

func (r *fakeRequest) resolve(by User, thread vcs.Thread) {
	defer r.lock()()
	r.conversation(thread.ID).resolvedBy = by
}

var suggestionFence = regexp.MustCompile("(?m)^(`{3,})(suggestion.*)\n")

// suggested returns the file as committing the thread's suggestion would leave it.
func (r *fakeRequest) suggested(thread vcs.Thread) (Files, error) {
	defer r.lock()()
	c := r.conversation(thread.ID)
	body := c.comments[0].body
	fence := suggestionFence.FindStringSubmatch(body)
	switch {
	case fence == nil:
		return nil, errors.New("the comment has no suggestion:\n" + body)
	case c.outdated || c.anchor.Side == vcs.SideBase:
		return nil, errors.New("a suggestion on an outdated or removed line cannot be committed")
	}
	first, last, err := r.dialect.suggestedLines(r, c.anchor, fence[2])
	if err != nil {
		return nil, err
	}
	content, err := git(r.repo.dir, "show", r.version.head+":"+c.anchor.Path)
	lines := slices.Collect(strings.Lines(content))
	if err != nil || first < 1 || last > len(lines) {
		return nil, errors.Join(err, errors.New("the suggestion reaches outside the file"))
	}
	_, after, _ := strings.Cut(body, fence[0])
	text, _, _ := strings.Cut("\n"+after, "\n"+fence[1])
	if text != "" {
		text = text[1:] + "\n"
	}
	if strings.HasSuffix(lines[0], "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return Files{c.anchor.Path: strings.Join(slices.Replace(lines, first-1, last, text), "")}, nil
}
