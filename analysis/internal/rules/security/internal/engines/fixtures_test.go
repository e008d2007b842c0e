package engines

import (
	"os"
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit/unittest"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/deploy/testprogram"
)

// objects is a cluster.
type objects []*object.Object

func (c objects) Declared(group, kind string) []*object.Object {
	return slices.DeleteFunc(slices.Clone(c), func(o *object.Object) bool { return !o.Is(group, kind) })
}

func (c objects) List(group, kind string) []*object.Object { return c.Declared(group, kind) }
func (c objects) Configured(*object.Object) bool           { return false }

func decode(t testing.TB, text string) objects {
	t.Helper()
	all, err := object.Decode([]byte(text), object.Origin{})
	testprogram.Must(t, err)
	return all
}

func read(t testing.TB, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	testprogram.Must(t, err)
	return string(content)
}

// creations has a request for each object.
func (c objects) creations() (requests []*admission.Request) {
	for _, o := range c {
		request := &admission.Request{Object: o}
		for _, namespace := range c.Declared("", "Namespace") {
			if namespace.Name == o.Namespace {
				request.Namespace = namespace
			}
		}
		requests = append(requests, request)
	}
	return requests
}

// verdicts asks as the rule does: only about the kinds that the policy covers, and through JSON.
func verdicts(t testing.TB, p *admission.Policy, requests []*admission.Request) []admission.Verdict {
	t.Helper()
	encoded, err := unit.Encode(Question{Policy: p, Requests: requests})
	testprogram.Must(t, err)
	question, err := encoded.Decode()
	testprogram.Must(t, err)
	answer := AnswerOf(question.Render(unittest.Env{}))
	if answer.NotRun != "" {
		return slices.Repeat([]admission.Verdict{admission.NotRun(answer.NotRun)}, len(requests))
	}
	for i, request := range requests {
		if !Of(p).Covers(p, request.Object) {
			answer.Verdicts[i] = admission.Verdict{}
		}
	}
	return answer.Verdicts
}
