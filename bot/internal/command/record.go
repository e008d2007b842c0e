package command

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/vcs"
)

// record is what a comment decided. A job has no database, and keeps it in its answer. It is stored as JSON, so a
// field keeps its name.
type record struct {
	// Commands is a digest of those that were run.
	Commands string
	Accepted []gate.Acceptance `json:",omitempty"`
	// TakenBack names acceptances. It holds even if the comment is deleted.
	TakenBack []string `json:",omitempty"`
	// Override is for Head and Target alone.
	Override     *gate.Decision `json:",omitempty"`
	Head, Target string         `json:",omitempty"`
}

func digest(commands []Command) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", commands)))
}

func acceptanceName(a gate.Acceptance) string { return fmt.Sprint(a.Fingerprint, "@", a.At.Unix()) }

// recordOf returns the decisions that lie between two states.
func recordOf(commands []Command, before, after request.State) record {
	r := record{Commands: digest(commands), Accepted: missingFrom(before.Acceptances, after.Acceptances)}
	for _, a := range missingFrom(after.Acceptances, before.Acceptances) {
		r.TakenBack = append(r.TakenBack, acceptanceName(a))
	}
	if after.Override != before.Override {
		r.Override, r.Head, r.Target = after.Override, after.Request.Head, after.Request.TargetBranch
	}
	return r
}

// missingFrom returns those of others that some lacks.
func missingFrom(some, others []gate.Acceptance) []gate.Acceptance {
	return slices.DeleteFunc(slices.Clone(others), func(other gate.Acceptance) bool {
		return slices.ContainsFunc(some, func(a gate.Acceptance) bool {
			return a.Fingerprint == other.Fingerprint && a.Decision == other.Decision
		})
	})
}

// narrow cuts acceptances down to what the record holds too.
func (r record) narrow(acceptances []gate.Acceptance) (narrowed []gate.Acceptance) {
	for _, a := range acceptances {
		a.Members = slices.DeleteFunc(slices.Clone(a.Members), func(member string) bool {
			return !slices.ContainsFunc(r.Accepted, func(kept gate.Acceptance) bool {
				return kept.Rule == a.Rule && slices.Contains(kept.Members, member) &&
					kept.Severities[member].Rank() >= a.Severities[member].Rank()
			})
		})
		if len(a.Members) > 0 {
			narrowed = append(narrowed, a)
		}
	}
	return narrowed
}

// encode gives text that cannot end an HTML comment.
func (r record) encode() (string, error) {
	data, err := json.Marshal(r)
	return base64.RawStdEncoding.EncodeToString(data), err
}

// recordIn returns the record that an answer holds.
func recordIn(answer vcs.Comment) (r record, ok bool) {
	data, err := base64.RawStdEncoding.DecodeString(publish.RecordIn(answer))
	return r, err == nil && json.Unmarshal(data, &r) == nil && r.Commands != ""
}
