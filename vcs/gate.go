package vcs

// GateKind is a means to make GitLab wait for the verdict.
type GateKind string

// The kinds of gate, strongest first.
const (
	GateByStatusCheck  GateKind = "status-check"
	GateByApprovalRule GateKind = "approval-rule"
	GateByJob          GateKind = "job"
)

// GateReport tells what holds a merge into a branch on GitLab. Each of its texts is a clause.
type GateReport struct {
	Branch string
	// InForce names the strongest gate that holds. It is empty if none is known to.
	InForce string
	// Limit is what that gate cannot hold, however it is set.
	Limit string
	// Leaks are the ways to a merge without a pass.
	Leaks []string
	// Jams are the reasons why a pass cannot open the gate.
	Jams []string
	// Doubts are faults that let nothing through for certain, such as the leaks of a gate behind another.
	Doubts []string
	// Unread is what the credentials could not see.
	Unread []string
	// Waiting names all that waits for the bot, whether or not it holds.
	Waiting []string
}
