package rbac

import "slices"

// Danger says how much harm a permission can do.
type Danger int

// The degrees of danger, from the least. Those from Deletes on are dangerous.
const (
	Reads Danger = iota
	Writes
	Deletes
	// EntersPods is running commands in pods, whose Secrets and accounts are then at hand.
	EntersPods
	// Escalates is a way to rights that were not given.
	Escalates
	TouchesSecrets
	Wildcard
	// Everything is every verb on every resource.
	Everything
)

var (
	readingVerbs    = []string{"get", "list", "watch"}
	escalatingVerbs = []string{"escalate", "bind", "impersonate"}
)

// Door is a subresource that gives its user more than the role names.
type Door struct {
	// Verbs lists those that open it. A stream over a WebSocket needs only `get`.
	Verbs []string
	// Opens finishes the sentence "its holder can …".
	Opens  string
	danger Danger
}

const takesOverPods = "run commands in pods, and so use their service accounts and Secrets"

var (
	streamVerbs = []string{"create", "get"}
	changeVerbs = []string{"patch", "update"}

	doors = map[Permission]Door{
		{Resource: "pods/exec"}:                {streamVerbs, takesOverPods, EntersPods},
		{Resource: "*/exec"}:                   {streamVerbs, takesOverPods, EntersPods},
		{Resource: "pods/ephemeralcontainers"}: {changeVerbs, takesOverPods, EntersPods},
		{Resource: "pods/attach"}:              {streamVerbs, "use the terminals of running pods", EntersPods},
		{Resource: "pods/portforward"}:         {streamVerbs, "reach pods past network policies", EntersPods},
		{Resource: "nodes/proxy"}:              {streamVerbs, "have kubelets run commands in any pod", EntersPods},
		{Resource: "serviceaccounts/token"}:    {[]string{"create"}, "act as other service accounts", Escalates},
		{Group: "certificates.k8s.io", Resource: "certificatesigningrequests/approval"}: {
			changeVerbs, "approve certificates, which can name other users", Escalates,
		},
	}
)

// Door returns the door that the permission opens, if it does.
func (p Permission) Door() (Door, bool) {
	door := doors[Permission{Group: p.Group, Resource: p.Resource}]
	return door, slices.Contains(door.Verbs, p.Verb)
}

// Danger ranks the permission. Nothing is known of an unknown role's, which ranks as writing.
func (p Permission) Danger() Danger {
	door, opensDoor := p.Door()
	switch {
	case p.Verb == All && p.Group == All && p.Resource == All:
		return Everything
	case p.Verb == All || p.Group == All || p.Resource == All || p.URL == All:
		return Wildcard
	case p.Group == "" && p.Resource == "secrets":
		return TouchesSecrets
	case p.HasEscalatingVerb():
		return Escalates
	case opensDoor:
		return door.danger
	case p.Verb == "delete" || p.Verb == "deletecollection":
		return Deletes
	case slices.Contains(readingVerbs, p.Verb):
		return Reads
	}
	return Writes
}

// HasEscalatingVerb reports whether the verb is one that lifts the checks against giving oneself more rights.
func (p Permission) HasEscalatingVerb() bool { return slices.Contains(escalatingVerbs, p.Verb) }

// ReadsSecrets reports whether the set lets its holder read Secrets of any name.
func (s Set) ReadsSecrets() bool {
	return slices.ContainsFunc(readingVerbs, func(verb string) bool {
		return s.Allows(Permission{Verb: verb, Resource: "secrets"})
	})
}
