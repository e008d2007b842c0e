// Package engines lists the engines of policies, and runs their policies as renders: confined and bounded in a
// worker, and cached.
package engines

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/conftest"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/gatekeeper"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/kyverno"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/rego"
)

// InCluster lists the engines whose policies are objects.
var InCluster = []*admission.Engine{admission.Validating, kyverno.Rules, kyverno.Validating, gatekeeper.Engine}

// Of returns a policy's engine.
func Of(p *admission.Policy) *admission.Engine {
	if at := slices.IndexFunc(InCluster, func(e *admission.Engine) bool { return e.Name == p.Engine }); at >= 0 {
		return InCluster[at]
	}
	return conftest.Engine
}

// Find returns the policies of a cluster.
func Find(cluster admission.Cluster) (found []*admission.Policy) {
	for _, engine := range InCluster {
		for _, p := range engine.Find(cluster) {
			p.Engine, found = engine.Name, append(found, p)
		}
	}
	return found
}

// Answer is what comes of a Question.
type Answer struct {
	// Verdicts has one for each request, unless NotRun says why the policy did not run at all.
	Verdicts []admission.Verdict
	NotRun   string
	// Fault is set if that is because it does not compile.
	Fault *admission.Fault
}

// Question is the spec that asks a policy for its verdicts.
type Question struct {
	Policy   *admission.Policy
	Requests []*admission.Request
	// SyntaxOnly asks no more than whether the policy's files parse as Rego.
	SyntaxOnly bool
}

func init() { unit.Register[Question]() }

// Inputs implements unit.Spec. A question holds all that it needs.
func (Question) Inputs() []unit.Input { return nil }

// Render implements unit.Spec. Compiling, and each request, may take as long as the templates of a chart.
func (q Question) Render(env unit.Env) *unit.Result {
	var answer Answer
	var judge admission.Judge
	var err error
	inTime := timed(env, func(context.Context) { judge, err = q.compile() })
	if err != nil {
		answer.NotRun = err.Error()
		answer.Fault, _ = errors.AsType[*admission.Fault](err)
	}
	for i := 0; i < len(q.Requests) && err == nil && inTime; i++ {
		inTime = timed(env, func(ctx context.Context) {
			answer.Verdicts = append(answer.Verdicts, judge(ctx, q.Requests[i]))
		})
	}
	if !inTime {
		stop := unit.Errored("the policy ran past its time")
		stop.Runaway = true
		return unit.Stopped(stop)
	}
	data, err := json.Marshal(answer)
	if err != nil {
		return unit.Stopped(err)
	}
	return &unit.Result{Data: data}
}

func (q Question) compile() (admission.Judge, error) {
	if !q.SyntaxOnly {
		return Of(q.Policy).Compile(q.Policy)
	}
	for file, source := range q.Policy.Files {
		if err := rego.Parse(file, source); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// timed reports whether work ended in time. A worker is killed at the limit. Outside one, the context ends.
func timed(env unit.Env, work func(context.Context)) bool {
	defer unit.TimeChart(env)()
	ctx, cancel := context.WithTimeout(env.Context(), env.Limits().WithDefaults().ChartTime)
	defer cancel()
	work(ctx)
	return ctx.Err() == nil
}

// AnswerOf reads the result of a Question.
func AnswerOf(result *unit.Result) (answer Answer) {
	switch {
	case result.Stop != nil && result.Stop.Runaway:
		answer.NotRun = "it ran past a limit of time or memory"
	case result.Stop != nil, json.Unmarshal(result.Data, &answer) != nil:
		answer = Answer{NotRun: "its evaluation broke off"}
	}
	return answer
}
