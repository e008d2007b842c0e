package discover

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover/naming"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// push is a step of a script or a workflow that packs a folder as an OCI artifact.
// Both texts hold a variable of unknown value as "${NAME}".
type push struct{ address, dir string }

const (
	// maxStep is how far after its start a step's settings are looked for.
	maxStep = 1000
	// maxPushes bounds the steps that are read from one file.
	maxPushes = 100
)

var (
	pipelineFile = regexp.MustCompile(`^\.(github|gitea|forgejo|gitlab|woodpecker|circleci)/.*\.ya?ml$|` +
		`(^|/)(\.gitlab-ci|\.woodpecker|\.drone|azure-pipelines|bitbucket-pipelines)\.ya?ml$|(^|/)Jenkinsfile$`)
	pushStep    = regexp.MustCompile(`(?m)^[^#\n]*(?:push\s+artifact|fluxcd/distribution/actions/push)\b`)
	pushAddress = regexp.MustCompile(`(?:oci://|\srepository:\s*["']?)([^\s"']+)`)
	pushFolder  = regexp.MustCompile(`\s(?:--path[= ]|-f\s|path:)\s*["']?([^\s"']+)`)
	pushTag     = regexp.MustCompile(`:[^/]*$`)
	// anyVariable matches the forms of a workflow, a Taskfile, make and a shell.
	anyVariable = regexp.MustCompile(`\$?\{\{\s*(?:env\.|\.)?([\w.-]+)\s*\}\}|\$\((\w+)\)|\$\{(\w+)\}|\$(\w+)`)
	variable    = regexp.MustCompile(`\$\{[\w.-]+\}`)
	assignment  = regexp.MustCompile(
		`(?m)^[ \t]*(?:export )?(\w+)[ \t]*(?:[?:]?=|:)[ \t]*["']?([^\s"']+)["']?[ \t\r]*$`)
)

// pushesIn reads the steps of one file. known gives the variables that the forge sets.
func pushesIn(text string, known map[string]string) (pushes []push) {
	if !strings.Contains(text, "push") {
		return nil
	}
	text = anyVariable.ReplaceAllString(text, "$${${1}${2}${3}${4}}")
	values := map[string]string{}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		name, value := match[1], match[2]
		if old, set := values[name]; (set && old != value) || len(value) > maxStep {
			// It is not known which of its values holds at the step.
			value = ""
		}
		values[name] = value
	}
	expand := func(text string) string {
		const depth = 3
		for i := 0; i < depth && len(text) <= maxStep; i++ {
			text = variable.ReplaceAllStringFunc(text, func(whole string) string {
				name := whole[2 : len(whole)-1]
				if value := values[name] + known[name]; value != "" && (values[name] == "" || known[name] == "") {
					return value
				}
				return whole
			})
		}
		return text
	}
	steps := pushStep.FindAllStringIndex(text, maxPushes)
	for i, at := range steps {
		end := min(len(text), at[1]+maxStep)
		if i+1 < len(steps) {
			end = min(end, steps[i+1][0])
		}
		step := expand(text[at[1]:end])
		address, dir := pushAddress.FindStringSubmatch(step), pushFolder.FindStringSubmatch(step)
		if address != nil && dir != nil && len(address[1]) <= maxStep {
			pushes = append(pushes, push{pushTag.ReplaceAllString(address[1], ""), dir[1]})
		}
	}
	return pushes
}

// folderFor returns the folder that the step packs under an address, or "". sure is false when variables leave so
// much of the address open that any would match.
func (p push) folderFor(name repoName) (dir string, sure bool) {
	literals, variables := variable.Split(p.address, -1), variable.FindAllString(p.address, -1)
	if len(variables) == 0 {
		if nameOf(p.address) != name {
			return "", false
		}
		return relative(p.dir), true
	}
	sure = strings.Count(strings.Trim(strings.Join(literals, ""), "/"), "/") >= 2
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	pattern, err := regexp.Compile("(?i)^" + strings.Join(literals, "(.+)") + "$")
	if err != nil {
		return "", false
	}
	match := pattern.FindStringSubmatch(name.String())
	if match == nil {
		return "", false
	}
	dir = p.dir
	for i, one := range variables {
		dir = strings.ReplaceAll(dir, one, match[i+1])
	}
	return relative(dir), sure && (len(variables) == 1 || dir != p.dir)
}

// pushedFrom gives the folders that an artifact may be pushed from, with true where that is sure.
func (b *addressBook) pushedFrom(name repoName) map[string]bool {
	if b.pushes == nil {
		b.pushes = b.findPushes()
	}
	dirs := map[string]bool{}
	for _, one := range b.pushes {
		dir, sure := one.folderFor(name)
		if name.host == "" {
			dir = relative(one.dir)
		}
		if dir != "" && b.files.Stat(dir) == tree.Dir {
			dirs[dir] = dirs[dir] || sure
		}
	}
	return dirs
}

func (b *addressBook) findPushes() []push {
	known := map[string]string{"github.workspace": ".", "GITHUB_WORKSPACE": ".", "CI_PROJECT_DIR": "."}
	if len(b.origins) > 0 {
		project := b.origins[0].path
		known["github.repository"], known["GITHUB_REPOSITORY"], known["CI_PROJECT_PATH"] = project, project, project
		known["github.repository_owner"], known["github.event.repository.name"] = path.Dir(project), path.Base(project)
	}
	pushes := []push{}
	for _, file := range b.files.Paths() {
		if naming.IsScript(file) || pipelineFile.MatchString(file) {
			pushes = slices.Concat(pushes, pushesIn(string(tree.Text(b.files.Content(file))), known))
		}
	}
	return pushes
}
