package vcs

import "context"

// Plan is what setting up one thing, such as a repository, would change. Making it changes nothing.
type Plan struct {
	Subject string
	// Steps is empty when all is as it should be.
	Steps []Step
	// Notes tell what a person must know or do besides.
	Notes []string
}

// Step is one change.
type Step struct {
	// What is a command, such as "add the webhook". It holds no secret.
	What string
	Do   func(context.Context) error
}

// Add appends a step.
func (p *Plan) Add(what string, do func(context.Context) error) {
	p.Steps = append(p.Steps, Step{what, do})
}
