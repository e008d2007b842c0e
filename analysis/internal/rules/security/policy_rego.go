package security

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/regofiles"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/engines"
)

// checkRego reports the Rego that the change keeps from compiling. Outside conftest's policy only the syntax can be
// judged, since the modules that go with it are not known.
func (r *policyRunner) checkRego(base, head *policySide) {
	was := base.conftest
	if r.pass.Audit {
		was = nil
	}
	if head.conftest != nil && !samePolicy(was, head.conftest) {
		r.compareRego(was, engines.Question{Policy: head.conftest})
	}
	alone := func(files *tree.Tree, file string) *admission.Policy {
		if files.Stat(file) != tree.File {
			return nil
		}
		return &admission.Policy{Files: map[string]string{file: string(files.Content(file))}}
	}
	for _, file := range r.pass.Files {
		compiled := head.conftest != nil && head.conftest.Files[file] != ""
		if !regofiles.IsRego(file) || r.pass.Config.Ignores(file) || compiled {
			continue
		}
		if p := alone(r.pass.Head.Tree(), file); p != nil && !object.Unfilled(p.Files[file]) {
			r.compareRego(alone(r.pass.Base.Tree(), file), engines.Question{Policy: p, SyntaxOnly: true})
		}
	}
}

// compareRego reports a fault that the old form of a policy, which can be nil, does not have.
func (r *policyRunner) compareRego(old *admission.Policy, question engines.Question) {
	answer := r.ask("", question)
	fault := answer.Fault
	if fault == nil {
		if answer.NotRun != "" {
			r.note(fmt.Sprintf("The changed Rego was not run in full: %s.", answer.NotRun))
		}
		return
	}
	if old != nil {
		known := r.ask("", engines.Question{Policy: old, SyntaxOnly: question.SyntaxOnly}).Fault
		if known != nil && known.Message == fault.Message {
			r.note(fmt.Sprintf("The changed Rego was not run: `%s` does not compile at base either.", fault.File))
			return
		}
	}
	problem := model.Problem{
		At: model.Line("", fault.File, fault.Line), Key: "compile",
		Message: fmt.Sprintf("`%s` does not compile, so conftest runs no policy: %s.",
			fault.File, oneLine(fault.Message)),
	}
	if question.SyntaxOnly {
		problem.Severity = model.Warning
		problem.Message = fmt.Sprintf("`%s` does not parse as Rego: %s.", fault.File, oneLine(fault.Message))
	} else if !slices.Contains(r.pass.Files, fault.File) {
		problem.Also = []model.Subject{r.editedRego(question.Policy)}
	}
	r.pass.Report(problem)
}

// editedRego is the first line that the change wrote in conftest's policy, outside its tests if it can be.
func (r *policyRunner) editedRego(p *admission.Policy) model.Subject {
	edited := slices.DeleteFunc(slices.Clone(r.pass.Files), func(file string) bool {
		_, isPart := p.Files[file]
		return !isPart && !regofiles.IsRego(file) && file != regofiles.SettingsFile
	})
	if len(edited) == 0 {
		return model.Line("", slices.Min(slices.Collect(maps.Keys(p.Files))), 0)
	}
	file := edited[max(0, slices.IndexFunc(edited, func(file string) bool {
		return p.Files[file] != "" && !strings.HasSuffix(file, "_test.rego")
	}))]
	if r.pass.Head.Tree().Stat(file) != tree.File {
		return model.Line("", file, 0).AtBase()
	}
	before := strings.Split(string(r.pass.Base.Tree().Content(file)), "\n")
	line := slices.IndexFunc(strings.Split(string(r.pass.Head.Tree().Content(file)), "\n"), func(text string) bool {
		return strings.TrimSpace(text) != "" && !slices.Contains(before, text)
	})
	return model.Line("", file, line+1)
}
