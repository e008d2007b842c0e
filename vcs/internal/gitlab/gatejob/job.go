// Package gatejob writes the job of GitLab CI that waits for the verdict, and finds it in a configuration.
package gatejob

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/vcs"
)

//go:embed job.yml
var template string

// Address is what a project's job puts before a commit to ask for its verdict. It has the project's id, since the
// pipeline of a fork's branch knows only the fork's.
func Address(publicURL string, project int64) string {
	return fmt.Sprint(publicURL, vcs.VerdictPath, project, "/")
}

var plainURL = regexp.MustCompile(`^https?://[\w.:\[\]-]+(/[\w.~%/-]*)?$`)

// Takes reports whether a server's address can be written into a script that everyone reads.
func Takes(publicURL string) bool { return plainURL.MatchString(publicURL) }

// Text returns the job that asks at an address.
func Text(address string) string {
	return strings.NewReplacer("{{.Name}}", vcs.GateJob, "{{.Address}}", address, "\r", "").Replace(template)
}

// Job is the job as a project has it.
type Job struct {
	// MayFail tells that a pipeline can pass although the job did not.
	MayFail bool
	// OwnRules tells that it may not run in the pipelines that Text's runs in.
	OwnRules bool
	script   string
}

// Asks reports whether the job's script has an address, or the end of one.
func (j Job) Asks(address string) bool { return strings.Contains(j.script, address) }

type rule struct {
	If, When     string
	AllowFailure yaml.Node `yaml:"allow_failure"`
	Changes      yaml.Node
	Exists       yaml.Node
}

type definition struct {
	When         string
	AllowFailure yaml.Node `yaml:"allow_failure"`
	Rules        []yaml.Node
	Script       yaml.Node
}

// Find returns the job of a configuration, or nil.
func Find(configuration string) (*Job, error) {
	found, rules, err := define(configuration)
	if found == nil || err != nil {
		return nil, err
	}
	_, ours, err := define(Text(""))
	if err != nil {
		return nil, err
	}
	job := &Job{script: outline(&found.Script), OwnRules: !slices.EqualFunc(rules, ours, rule.sameAs)}
	job.MayFail = allows(found.AllowFailure) || (found.When == "manual" && found.AllowFailure.IsZero()) ||
		slices.ContainsFunc(rules, func(r rule) bool { return allows(r.AllowFailure) })
	return job, nil
}

func (r rule) sameAs(other rule) bool {
	return r.If == other.If && r.When == other.When && r.Changes.IsZero() && r.Exists.IsZero()
}

// allows reads allow_failure, which is a boolean or a list of exit codes.
func allows(value yaml.Node) bool {
	var allowed bool
	return !value.IsZero() && (value.Decode(&allowed) != nil || allowed)
}

func define(configuration string) (*definition, []rule, error) {
	roots, err := documents(configuration)
	if err != nil || len(roots) == 0 {
		return nil, nil, err
	}
	for pair := range slices.Chunk(roots[len(roots)-1].Content, 2) {
		if len(pair) < 2 || pair[0].Value != vcs.GateJob {
			continue
		}
		var job definition
		if err := pair[1].Decode(&job); err != nil {
			return nil, nil, err
		}
		rules := make([]rule, len(job.Rules))
		for i, node := range job.Rules {
			_ = node.Decode(&rules[i]) // a nested list stays empty, which is no rule of ours
		}
		return &job, rules, nil
	}
	return nil, nil, nil
}

// documents returns the root of each document. A header with the file's inputs comes before the jobs.
func documents(text string) (roots []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// outline writes out what a node means, without its comments and places. It does not follow aliases, which can be
// made to grow without bounds.
func outline(node *yaml.Node) string {
	var text strings.Builder
	var write func(*yaml.Node)
	write = func(node *yaml.Node) {
		fmt.Fprintf(&text, "(%s &%s %q", node.Tag, node.Anchor, node.Value)
		for _, child := range node.Content {
			write(child)
		}
		text.WriteString(")")
	}
	write(node)
	return text.String()
}
