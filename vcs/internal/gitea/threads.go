package gitea

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// Gitea has no threads, only comments that share a line. So that two findings on
// one line stay apart, each comment of ours starts a thread unless it ends in this
// marker. Anyone else's joins the newest thread on its line.
const replyMarker = "\n\n<!-- in reply to %s -->"

var markedReply = regexp.MustCompile(`\n\n<!-- in reply to (\d+) -->$`)

// Threads implements vcs.Forge.
func (c *Client) Threads(ctx context.Context, ref vcs.Ref) ([]vcs.Thread, error) {
	self, err := c.ownUser(ctx)
	if err != nil {
		return nil, err
	}
	comments, err := c.session(ctx, ref.Repo).codeComments(ref.Number)
	return groupIntoThreads(comments, self), err
}

func (s session) reviews(number int) ([]*gt.PullReview, error) {
	return pages(func(page gt.ListOptions) ([]*gt.PullReview, *gt.Response, error) {
		return s.ListPullReviews(s.owner, s.name, int64(number), gt.ListPullReviewsOptions{ListOptions: page})
	})
}

// codeComments lists the comments of all submitted reviews, oldest first.
func (s session) codeComments(number int) ([]*gt.PullReviewComment, error) {
	reviews, err := s.reviews(number)
	if err != nil {
		return nil, err
	}
	var all []*gt.PullReviewComment
	for _, review := range reviews {
		if review.State == gt.ReviewStatePending || review.CodeCommentsCount == 0 {
			continue
		}
		comments, _, err := s.ListPullReviewComments(s.owner, s.name, int64(number), review.ID)
		if err != nil {
			return nil, err
		}
		all = append(all, comments...)
	}
	slices.SortFunc(all, func(a, b *gt.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	return all, nil
}

func groupIntoThreads(comments []*gt.PullReviewComment, self vcs.User) []vcs.Thread {
	var threads []vcs.Thread
	byID, newestAt := map[string]int{}, map[vcs.Anchor]int{}
	for _, item := range comments {
		author, at := user(item.Reviewer), listedAt(item)
		comment := vcs.Comment{
			ID: item.ID, Author: author, Own: author.ID == self.ID, Body: item.Body, Created: item.Created,
			Touched: !item.Updated.Equal(item.Created),
		}
		index, joins := newestAt[at]
		if comment.Own || (joins && byEarlierAccount(comment, threads[index].Comments[0])) {
			joins = false
			if marker := markedReply.FindStringSubmatch(item.Body); marker != nil {
				comment.Body = item.Body[:len(item.Body)-len(marker[0])]
				index, joins = byID[marker[1]]
			}
		}
		if !joins {
			index = len(threads)
			id, resolver := strconv.FormatInt(item.ID, 10), user(item.Resolver)
			byID[id], newestAt[at] = index, index
			threads = append(threads, vcs.Thread{
				ID: id, Conversation: fmt.Sprint(at), Anchor: postedAt(item), Resolved: resolver.ID != 0,
			})
		}
		comment.Thread = threads[index].ID
		threads[index].Comments = append(threads[index].Comments, comment)
	}
	return threads
}

// byEarlierAccount tells that a comment and the thread on its line are from one account, and both have our marker.
func byEarlierAccount(comment, first vcs.Comment) bool {
	return comment.Author.ID == first.Author.ID &&
		strings.HasPrefix(comment.Body, vcs.MarkerStart) && strings.HasPrefix(first.Body, vcs.MarkerStart)
}

// CreateThreads implements vcs.Forge. Gitea has no ranges: a comment goes beneath the last line.
func (c *Client) CreateThreads(ctx context.Context, ref vcs.Ref, review vcs.Review) (refused []int, err error) {
	all := review.Comments
	review.Comments = nil
	for i, comment := range all {
		// Forgejo looks for a removed line under the file's new name, and then fails the whole review.
		if comment.Anchor.Side == vcs.SideBase && comment.Anchor.OldPath != "" {
			refused = append(refused, i)
		} else {
			review.Comments = append(review.Comments, comment)
		}
	}
	if len(review.Comments) == 0 {
		return refused, nil
	}
	// Gitea counts lines in the newest commit, whichever the review names.
	request, err := c.MergeRequest(ctx, ref)
	if err != nil {
		return nil, err
	}
	if request.Head != review.Head {
		return nil, vcs.ErrStale
	}
	return refused, c.submit(ctx, ref, review)
}

func (c *Client) submit(ctx context.Context, ref vcs.Ref, review vcs.Review) error {
	if err := c.dropPendingReview(ctx, ref); err != nil {
		return err
	}
	options := gt.CreatePullReviewOptions{State: gt.ReviewStateComment, CommitID: review.Head, Body: review.Body}
	for _, comment := range review.Comments {
		draft := gt.CreatePullReviewComment{
			Path: comment.Anchor.Path, Body: comment.Body, NewLineNum: int64(comment.Anchor.Line),
		}
		if comment.Anchor.Side == vcs.SideBase {
			draft.OldLineNum, draft.NewLineNum = draft.NewLineNum, 0
		}
		options.Comments = append(options.Comments, draft)
	}
	s := c.session(ctx, ref.Repo)
	_, _, err := s.CreatePullReview(s.owner, s.name, int64(ref.Number), options)
	return err
}

// dropPendingReview deletes the comments that a failed review left behind, which
// would be published a second time with the next one.
func (c *Client) dropPendingReview(ctx context.Context, ref vcs.Ref) error {
	self, err := c.ownUser(ctx)
	if err != nil {
		return err
	}
	s := c.session(ctx, ref.Repo)
	reviews, err := s.reviews(ref.Number)
	for _, review := range reviews {
		if review.State == gt.ReviewStatePending && user(review.Reviewer).ID == self.ID {
			_, err = s.DeletePullReview(s.owner, s.name, int64(ref.Number), review.ID)
		}
	}
	return err
}

// Reply implements vcs.Forge. It comments on the thread's line, which every
// version shows as a reply. Only the newest versions have an endpoint for replies.
func (c *Client) Reply(ctx context.Context, ref vcs.Ref, thread, body string) error {
	s := c.session(ctx, ref.Repo)
	comments, err := s.codeComments(ref.Number)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(comments, func(first *gt.PullReviewComment) bool { return fmt.Sprint(first.ID) == thread })
	if i < 0 {
		return fmt.Errorf("thread %q: %w", thread, vcs.ErrNotFound)
	}
	commit, err := s.reviewedCommit(ref.Number, comments[i].ReviewID)
	if err != nil {
		return err
	}
	// Forgejo follows a line from commit to commit, so only the same line of the same commit is the same thread.
	reply := vcs.InlineComment{Anchor: postedAt(comments[i]), Body: body + fmt.Sprintf(replyMarker, thread)}
	return c.submit(ctx, ref, vcs.Review{Head: commit, Comments: []vcs.InlineComment{reply}})
}

// reviewedCommit returns the commit of a review, or "" if a rewritten branch has lost it.
func (s session) reviewedCommit(number int, id int64) (string, error) {
	review, _, err := s.GetPullReview(s.owner, s.name, int64(number), id)
	if err == nil && review.CommitID != "" {
		_, _, err = s.GetSingleCommit(s.owner, s.name, review.CommitID)
	}
	switch {
	case errors.Is(err, vcs.ErrNotFound):
		return "", nil
	case err != nil:
		return "", err
	}
	return review.CommitID, nil
}

// Resolve implements vcs.Forge.
func (c *Client) Resolve(ctx context.Context, ref vcs.Ref, thread vcs.Thread, resolved bool) error {
	s := c.session(rest.Repeatable(ctx), ref.Repo)
	set := s.UnresolvePullReviewComment
	if resolved {
		set = s.ResolvePullReviewComment
	}
	_, err := set(s.owner, s.name, thread.Comments[0].ID)
	noEndpoint := errors.Is(err, vcs.ErrNotFound) || rest.Refused(err, http.StatusMethodNotAllowed, "")
	if noEndpoint || errors.Is(err, vcs.ErrForbidden) {
		return fmt.Errorf("%w: resolving a thread needs Gitea 1.26 and write access", vcs.ErrUnsupported)
	}
	return err
}

// ThreadsBlock implements vcs.Forge. Gitea has no such setting.
func (c *Client) ThreadsBlock(context.Context, vcs.Repo, string) (bool, error) { return false, nil }
