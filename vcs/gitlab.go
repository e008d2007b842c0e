package vcs

// GateJob names the job of GitLab CI that waits for the server's verdict.
const GateJob = "leadline-gate"

// VerdictPath is where that job asks the server, followed by "PROJECT-ID/COMMIT".
// The answer is one line: success, failure or pending.
const VerdictPath = "/reviews/verdicts/gitlab/"

// StatusCheckPath takes what GitLab sends to an external status check. The webhook tells the same.
const StatusCheckPath = "/webhooks/gitlab/status-check"
