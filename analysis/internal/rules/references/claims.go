package references

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// claim is an object's request for something that a cluster has only once: a port, an address, or a host and path.
type claim struct {
	// what is the same for claims on the same thing, and reads well in a message.
	what string
	at   object.Node
	// backends is where the traffic goes, for a claim on a host and path.
	backends []object.Node
}

// conflict is a claim that the change gains, with another object's claim on the same thing.
type conflict struct{ mine, theirs claim }

// inCluster is a map key for a name, such as a kind or a port, within one cluster.
type inCluster struct{ cluster, name string }

func isClaimed(claims []claim, what string) bool {
	return slices.ContainsFunc(claims, func(c claim) bool { return c.what == what })
}

// gainedClaims lists the claims that more objects of a cluster make than before. A renamed object gains none.
// claimsOf must accept a nil object.
func gainedClaims(pass *rules.Pass, claimsOf func(*object.Object) []claim) []claim {
	var fresh []claim
	balance := map[inCluster]int{}
	for _, change := range pass.Changes {
		before := claimsOf(change.Before)
		for _, c := range before {
			balance[inCluster{change.Before.Cluster, c.what}]--
		}
		for _, c := range claimsOf(change.After) {
			balance[inCluster{change.After.Cluster, c.what}]++
			if !isClaimed(before, c.what) {
				fresh = append(fresh, c)
			}
		}
	}
	return slices.DeleteFunc(fresh, func(c claim) bool { return balance[inCluster{c.at.Object.Cluster, c.what}] <= 0 })
}

// conflicts pairs each gained claim with those of other objects on the same thing. It lists each pair once.
func conflicts(pass *rules.Pass, gained []claim, claimsOf func(*object.Object) []claim) (found []conflict) {
	type pair struct {
		what         string
		mine, theirs *object.Object
	}
	listed := map[pair]bool{}
	held := map[inCluster]map[string][]claim{}
	for _, mine := range gained {
		o := mine.at.Object
		key := inCluster{o.Cluster, o.Kind}
		if held[key] == nil {
			held[key] = map[string][]claim{}
			for _, other := range pass.Head.Cluster(o.Cluster).List(o.Kind) {
				for _, c := range claimsOf(other) {
					held[key][c.what] = append(held[key][c.what], c)
				}
			}
		}
		for _, theirs := range held[key][mine.what] {
			if other := theirs.at.Object; other.ID != o.ID && !listed[pair{mine.what, other, o}] {
				listed[pair{mine.what, o, other}] = true
				found = append(found, conflict{mine, theirs})
			}
		}
	}
	return found
}
