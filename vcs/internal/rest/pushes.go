package rest

import "slices"

// Push is an entry of a forge's record of a request's heads.
type Push struct {
	// Commit is the new head. It is empty where the request got another target.
	Commit string
	// Order is below 0 if the push came before the comment in question, above 0 if after, and 0 if that is not known.
	Order int
}

// HeadAt returns the commit that was head when a comment was written, or "". The pushes are listed newest first.
func HeadAt(pushes []Push, head string) string {
	// A record that lacks the present head has missed a push, and does not say when.
	if i := slices.IndexFunc(pushes, func(p Push) bool { return p.Commit != "" }); i < 0 || pushes[i].Commit != head {
		return ""
	}
	for _, push := range pushes {
		switch {
		case push.Order == 0, push.Order > 0 && push.Commit == "":
			return ""
		case push.Order < 0 && push.Commit != "":
			return push.Commit
		}
	}
	return ""
}
