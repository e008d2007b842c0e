package helmfile

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// checkNeeds fails for an item of needs that is none of the releases in its own helmfile.
// One that is switched off still counts. Contexts are not compared, since a flag can set them.
func (s *scope) checkNeeds(st *state, r release, listed []release, data *templateData) error {
	if s.lack() != "" {
		// Other values could bring further releases.
		return nil
	}
	f := filler{scope: s.fork(), dir: st.dir, data: *data}
	f.data.Release = r.data()
	for _, need := range r.Needs {
		id := f.fill(need.Path, need.at)
		if f.err != nil {
			return f.err
		}
		steps := strings.Split(id, "/")
		name, namespace := steps[len(steps)-1], r.Namespace
		if len(steps) > 1 {
			namespace = steps[len(steps)-2]
		}
		if s.legacy || st.Namespace != "" {
			// The versions of helmfile differ in which namespace is meant.
			namespace = ""
		}
		if slices.ContainsFunc(listed, func(other release) bool {
			return mayEqual(name, other.Name) && mayEqual(namespace, other.Namespace)
		}) {
			continue
		}
		stop := need.at.failed("`needs` names `%s`, which is no release of this helmfile", id)
		if meant := meantRelease(name, listed); meant != "" {
			stop.Reason += ". Did you mean `" + meant + "`?"
		}
		return stop
	}
	return nil
}

// mayEqual holds also where a flag or an unknown value can make two names equal.
func mayEqual(a, b string) bool { return a == b || a == "" || b == "" || object.HasPlaceholder(a+b) }

// meantRelease returns the id of the release with that name or nearly, or "".
func meantRelease(name string, listed []release) string {
	ids := map[string]string{}
	for _, r := range listed {
		ids[r.Name] = strings.TrimPrefix(r.Namespace+"/"+r.Name, "/")
	}
	if id, has := ids[name]; has {
		return id
	}
	return ids[spelling.Nearest(name, sortedKeys(ids))]
}
