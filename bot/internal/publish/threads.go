package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// maxInline is how many of a review's findings get a thread.
const maxInline = 25

// The states of a finding, as its thread's marker records them.
const (
	stateOpen     = "open"
	stateAccepted = "accepted"
	stateGone     = "gone"
	// stateAdvisory is a finding that does not block, where its open thread would.
	stateAdvisory = "advisory"
)

// unsettled follows the state in a marker while the thread is being resolved or reopened.
const unsettled = "unsettled"

// findingThread is a thread that we started for a finding.
type findingThread struct {
	vcs.Thread
	fingerprint, state, text string
	unsettled                bool
}

func (p Publisher) findingThreads(ctx context.Context) (ours []findingThread, err error) {
	threads, err := p.Forge.Threads.Threads(ctx, p.Request.Ref)
	for _, thread := range threads {
		if words, text, ok := marked(thread.Comments[0], findingKind); ok && len(words) >= 2 {
			ours = append(ours, findingThread{
				Thread: thread, fingerprint: words[0], state: words[1], text: text,
				unsettled: slices.Contains(words, unsettled),
			})
		}
	}
	return ours, err
}

// FindingsOf returns the fingerprints of the findings that a reply in a thread can mean. Only Gitea has several.
func (p Publisher) FindingsOf(ctx context.Context, thread string) (fingerprints []string, err error) {
	threads, err := p.findingThreads(ctx)
	i := slices.IndexFunc(threads, func(t findingThread) bool { return t.ID == thread })
	if i < 0 {
		return nil, err
	}
	for _, t := range threads {
		if t.ID == thread || (t.Conversation != "" && t.Conversation == threads[i].Conversation) {
			fingerprints = append(fingerprints, t.fingerprint)
		}
	}
	return fingerprints, err
}

// reconcileThreads returns the findings whose thread shows them where they are.
func (p Publisher) reconcileThreads(ctx context.Context, s gate.Standing) (threaded map[string]bool, err error) {
	if s.Result == nil {
		return nil, nil
	}
	threads, err := p.findingThreads(ctx)
	if err != nil {
		return nil, p.unlessLasting(err)
	}
	advisory, err := p.advisory(ctx, s)
	if err != nil {
		return nil, p.unlessLasting(err)
	}
	threaded, started := map[string]bool{}, map[string]bool{}
	for _, thread := range threads {
		err := p.reconcileThread(ctx, s, thread, advisory[thread.fingerprint])
		if p.unlessLasting(err) != nil && !errors.Is(err, vcs.ErrNotFound) {
			return threaded, err
		}
		// A forge folds an outdated or resolved thread away, so the summary tells that finding in full.
		threaded[thread.fingerprint] = err == nil && !thread.Outdated && !advisory[thread.fingerprint]
		started[thread.fingerprint] = true
	}

	var fresh []string
	accepted, batch := s.Accepted(), vcs.Review{Head: p.Request.Head}
	for _, f := range inlineFindings(s.Result) {
		_, isAccepted := accepted[f.Fingerprint]
		if !isAccepted && !started[f.Fingerprint] && !advisory[f.Fingerprint] {
			at := s.Result.Placements[f.Fingerprint]
			body := marker(findingKind, f.Fingerprint, stateOpen) + p.Markdown(s).Finding(f, at.Suggestion)
			batch.Comments = append(batch.Comments, vcs.InlineComment{Anchor: at.Anchor, Body: body})
			fresh = append(fresh, f.Fingerprint)
		}
	}
	batch.Body = gate.Count(len(fresh), "new finding") + " in " + ShortCommit(p.Request.Head) + "."
	refused, err := p.Forge.Threads.CreateThreads(ctx, p.Request.Ref, batch)
	for i, fingerprint := range fresh {
		threaded[fingerprint] = err == nil && !slices.Contains(refused, i)
	}
	return threaded, p.unlessLasting(err)
}

// unlessLasting drops a server error that has outlasted the retries. A forge can fail on one thread for good, and the
// summary then tells its finding. If the whole forge is down, the summary fails too.
func (p Publisher) unlessLasting(err error) error {
	if failure, ok := errors.AsType[*vcs.Error](err); ok && p.LastTry && failure.Status >= 500 && failure.Wait == 0 {
		return nil
	}
	return err
}

// advisory returns the open findings that do not block, if an open thread would make them.
func (p Publisher) advisory(ctx context.Context, s gate.Standing) (map[string]bool, error) {
	judgement, advisory := s.Judgement(), map[string]bool{}
	for _, f := range judgement.Open {
		advisory[f.Fingerprint] = true
	}
	if s.Override == nil {
		for _, f := range judgement.Blocking {
			delete(advisory, f.Fingerprint)
		}
	}
	if len(advisory) == 0 {
		return nil, nil
	}
	blocks, err := p.Forge.Rules.ThreadsBlock(ctx, p.Request.Repo, p.Request.TargetBranch)
	switch {
	case blocks:
		return advisory, nil
	case Refused(err):
		return nil, nil
	}
	return nil, err
}

// inlineFindings returns the findings that deserve a thread. The choice does not depend on the
// threads that exist, or each run would add the next batch.
func inlineFindings(result *review.Result) []report.Finding {
	findings := slices.DeleteFunc(slices.Clone(result.Report.Findings), func(f report.Finding) bool {
		_, placed := result.Placements[f.Fingerprint]
		return !placed || result.Inline == config.Never || f.Severity.Rank() < report.Severity(result.Inline).Rank()
	})
	slices.SortStableFunc(findings, func(a, b report.Finding) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
	return findings[:min(len(findings), maxInline)]
}

func (p Publisher) reconcileThread(ctx context.Context, s gate.Standing, thread findingThread, advisory bool) error {
	state, text := p.threadText(s, thread, advisory)
	// Only a change of state resolves or reopens, so that a person who did either is not overruled.
	if resolved := state != stateOpen; (state != thread.state || thread.unsettled) && resolved != thread.Resolved {
		// The marker says first that the bot is doing this. Otherwise, if this run is cut short and the state changes
		// back, the next run would think that a person did it.
		body := marker(findingKind, thread.fingerprint, thread.state, unsettled) + thread.text
		if err := p.update(ctx, thread.Comments[0], body); err != nil {
			return err
		}
		err := p.Forge.Threads.Resolve(ctx, p.Request.Ref, thread.Thread, resolved)
		if err != nil && !errors.Is(err, vcs.ErrUnsupported) {
			return err
		}
	}
	return p.update(ctx, thread.Comments[0], marker(findingKind, thread.fingerprint, state)+text)
}

func (p Publisher) threadText(s gate.Standing, thread findingThread, advisory bool) (state, text string) {
	findings := s.Result.Report.Findings
	i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Fingerprint == thread.fingerprint })
	// A review that could not check everything cannot tell that a finding is gone.
	if i < 0 && (thread.state == stateGone || s.Judgement().Errors > 0) {
		return thread.state, thread.text
	}
	if i < 0 {
		return stateGone, "✅ **No longer found** as of " + ShortCommit(p.Request.Head) + ".\n\n" + thread.gist()
	}

	f, m := findings[i], p.Markdown(s)
	if decision, accepted := s.Accepted()[f.Fingerprint]; accepted {
		m.Commands = false
		return stateAccepted, "☑️ " + decision.Markdown("**Accepted**") + "\n\n" + m.Finding(f, "")
	}
	if advisory {
		return stateAdvisory, "ℹ️ This finding does not block, and an open thread would. The summary tells it.\n\n" +
			m.Finding(f, "")
	}
	if at, placed := s.Result.Placements[f.Fingerprint]; placed && p.sitsAt(thread.Thread, at.Anchor) {
		return stateOpen, m.Finding(f, at.Suggestion)
	}
	// A suggestion would replace the lines that the thread is on, which are no longer the fix's.
	return stateOpen, m.Finding(f, "") + "\nNow at " + m.Place(f.Location) + ".\n"
}

// gist quotes the rule and the message of the finding, without a fix that no longer applies.
func (t findingThread) gist() string {
	paragraphs := strings.Split(t.text, "\n\n")
	if t.state == stateAccepted || t.state == stateAdvisory {
		paragraphs = paragraphs[1:]
	}
	return "> " + strings.Join(paragraphs[:min(len(paragraphs), 2)], "<br>") + "\n"
}

func (p Publisher) sitsAt(thread vcs.Thread, want vcs.Anchor) bool {
	at := thread.Anchor
	keepsRanges := p.Forge.Capabilities.Suggestions == vcs.SuggestAnchored
	sameLine := at.Path == want.Path && at.Side == want.Side && at.Line == want.Line
	return !thread.Outdated && sameLine && (!keepsRanges || at.First() == want.First())
}
