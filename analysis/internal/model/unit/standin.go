package unit

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// StandIn is something that a render made up or did without. It holds for the unit and for all units below it:
// their files are only partly checked, and their problems block only where no value could cause or cure them.
type StandIn struct {
	// Reason says what stood in, as a clause: "git does not hold the values file `private.yaml`".
	Reason string
	// Remedy is the step that ends it.
	Remedy Remedy
	// Owner, if set, is the only one of the render's owners that rests on it.
	Owner object.ID
	// Cluster is the stand-in cluster that Owner was made for, if any.
	Cluster string
	// FixedPaths is set when Owner names its paths in full, so that one which is missing is missing for any value.
	// Paths lists those that it does name in full.
	FixedPaths bool
	Paths      []string
	// LacksValues is set when a chart gets other values than in the cluster. Whatever is absent or empty in its
	// output may then be there, and a template that fails as it runs may not.
	LacksValues bool
	// Texts lists what was made up and is no placeholder. A field that holds one of them is in doubt.
	Texts []string
}

// Sentences is the reason and the remedy.
func (s *StandIn) Sentences() string { return strings.TrimSpace(s.Reason + ". " + string(s.Remedy)) }

// StandInFor joins the stand-ins that an object of the render rests on, or all of them if it is nil.
// It returns nil if there are none.
func (r *Result) StandInFor(o *object.Object) (joined *StandIn) {
	for _, one := range r.StandIns {
		if o == nil || one.Owner.Name == "" || (one.Owner.Kind == o.Kind && one.Owner.Name == o.Name) {
			joined = joined.Join(&one)
		}
	}
	return joined
}

// Join gives the first one's words with the doubts of both. Either can be nil.
func (s *StandIn) Join(other *StandIn) *StandIn {
	if s == nil {
		return other
	}
	joined := *s
	if other != nil {
		joined.Paths = append(s.Paths[:len(s.Paths):len(s.Paths)], other.Paths...)
		joined.FixedPaths = s.FixedPaths && other.FixedPaths
		joined.LacksValues = s.LacksValues || other.LacksValues
		joined.Texts = append(s.Texts[:len(s.Texts):len(s.Texts)], other.Texts...)
	}
	return &joined
}

// LeftOut is an Application that a stand-in cluster would get, if a path of it existed. Either no real cluster
// is like that stand-in, or the Application fails there.
type LeftOut struct {
	Application, Cluster string
	// Listed is set when the ApplicationSet itself names the cluster.
	Listed bool
	// Path is what does not exist in the repository at URL. A star stands for a part that no file gives a value.
	URL, Path string
	// Field is where the ApplicationSet names the path.
	Field object.Path
}
