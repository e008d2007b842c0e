package vcs

import "time"

// GateJob names the job of GitLab CI that waits for the server's verdict.
const GateJob = "leadline-gate"

// VerdictPath is where that job asks the server, followed by "PROJECT-ID/COMMIT?pipeline=ID".
// The answer is one line: success, failure or pending.
const VerdictPath = "/reviews/verdicts/gitlab/"

// StatusCheckPath takes what GitLab sends to an external status check. The webhook tells the same.
const StatusCheckPath = "/webhooks/gitlab/status-check"

// Hindrance is the error of a status that is set as far as it can be, and lacks part of its effect. Only GitLab has it.
type Hindrance struct {
	// Notice tells the request's author what follows and what to do, in Markdown. It may be empty.
	Notice string
	// Withheld is set for a pass that would have made the pipeline greener than it is. The gate's job must not pass.
	Withheld bool
	// LastPipeline, if set, is the newest pipeline whose gate's job may pass. A later one has to be looked at first.
	LastPipeline int
	// Refused is set when GitLab does not let the bot write to the pipeline.
	Refused bool
	// Recheck, if set, is when to set the status again, since no event may come.
	Recheck time.Duration
}

func (h *Hindrance) Error() string { return "the status lacks part of its effect. " + h.Notice }
