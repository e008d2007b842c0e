package references

import (
	"iter"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// claim is an object's hold on something that a cluster has once: a port, an address, a host and path.
type claim struct {
	// what is the same for claims on the same thing, and reads well in a message.
	what string
	at   object.Node
}

// gainedClaims lists the claims that more objects of a cluster make than before. A renamed object gains none.
func gainedClaims(pass *rules.Pass, claimsOf func(*object.Object) []claim) []claim {
	var fresh []claim
	balance := map[[2]string]int{}
	for _, change := range pass.Changes {
		var before, after []claim
		if change.Before != nil {
			before = claimsOf(change.Before)
		}
		if change.After != nil {
			after = claimsOf(change.After)
		}
		for _, c := range before {
			balance[[2]string{change.Before.Cluster, c.what}]--
		}
		for _, c := range after {
			balance[[2]string{change.After.Cluster, c.what}]++
			if !slices.ContainsFunc(before, func(old claim) bool { return old.what == c.what }) {
				fresh = append(fresh, c)
			}
		}
	}
	return slices.DeleteFunc(fresh, func(c claim) bool { return balance[[2]string{c.at.Object.Cluster, c.what}] <= 0 })
}

// rivals yields each gained claim with those of other objects on the same thing, each pair once.
func rivals(pass *rules.Pass, gained []claim, claimsOf func(*object.Object) []claim) iter.Seq2[claim, claim] {
	return func(yield func(claim, claim) bool) {
		held := map[[2]string]map[string][]claim{}
		type pair struct {
			what         string
			mine, theirs *object.Object
		}
		told := map[pair]bool{}
		for _, mine := range gained {
			o := mine.at.Object
			key := [2]string{o.Cluster, o.Kind}
			if held[key] == nil {
				held[key] = map[string][]claim{}
				for _, other := range pass.Head.Cluster(o.Cluster).List(o.Kind) {
					for _, c := range claimsOf(other) {
						held[key][c.what] = append(held[key][c.what], c)
					}
				}
			}
			for _, theirs := range held[key][mine.what] {
				if other := theirs.at.Object; other.ID != o.ID && !told[pair{mine.what, other, o}] {
					if told[pair{mine.what, o, other}] = true; !yield(mine, theirs) {
						return
					}
				}
			}
		}
	}
}
