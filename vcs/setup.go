package vcs

// Setup is what a forge shows of one repository's settings.
type Setup struct {
	// Lacks lists the rights that the credentials should have and do not.
	Lacks []Right
	// Hooks lists all webhooks, unless HooksErr says why they cannot be seen.
	Hooks    []Hook
	HooksErr error
	// Required tells that a merge into Branch needs the status, unless RequiredErr
	// says why that cannot be seen. GitLab has a GateReport instead.
	Branch      string
	Required    bool
	RequiredErr error
	// Source is who may report the status, and Queue tells that Branch has a merge queue. Only GitHub sets them.
	Source StatusSource
	Queue  bool
}

// StatusSource is whose status a rule takes. Where several rules require it, the greatest value holds.
type StatusSource int

// The sources.
const (
	AnySource StatusSource = iota
	OwnApp
	OtherApp
)

// Right is a role, scope or permission.
type Right struct {
	// Name is the forge's, as in "the api scope".
	Name string
	// For says why the right is needed, as a verb phrase such as "post comments".
	For string
	// Optional tells that reviews are posted without it.
	Optional bool
	// ForFixes tells that committing fixes takes it, although it is optional.
	ForFixes bool
}

// Hook is a webhook.
type Hook struct {
	URL    string
	Active bool
	// LacksEvents lists the events that it should send and does not.
	LacksEvents []string
	// LastStatus is the answer to its latest delivery: 0 where the forge does not
	// tell or there was none, and NoAnswer when the receiver was not reached.
	LastStatus int
}

// NoAnswer is the Hook.LastStatus of a delivery that did not arrive.
const NoAnswer = -1
