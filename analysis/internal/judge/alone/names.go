package alone

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/render/manifests"
)

// The names by which a file that no unit reads is taken to be deployed, or not.
var (
	deployFolders = strings.Fields(`env envs environment environments cluster clusters overlays stages
		deploy deployment deployments k8s kubernetes manifests helm charts releases gitops argocd flux addons`)
	otherToolsFolders = strings.Fields(`ansible roles playbooks group_vars host_vars inventory inventories
		talos terraform src`)
	asideFolders = strings.Fields(`examples samples tests node_modules`)
	// Further down, one of these is as likely the name of an application.
	asideAtTop = strings.Fields(`doc docs example sample`)

	documentExtensions = strings.Fields(`.md .rst .adoc .png .jpg .jpeg .gif .svg .pdf`)
	// toolFile matches the names of files that belong to the forge, to CI or to a developer's tools.
	toolFile = regexp.MustCompile(`(?i)^(readme|licen[cs]e|changelog|codeowners|owners|makefile|justfile|dockerfile|` +
		`taskfile|mise|renovate|mkdocs|skaffold|artifacthub-\w+|catalog-info|(docker-)?compose|talconfig|talenv|ct|` +
		`azure-pipelines|cloudbuild|buildspec|openapi|swagger)(\.|$)`)
	sampleFile = regexp.MustCompile(`(?i)(^|[-_.])(example|sample)[-_.]`)

	// valuesKeys weighs the top keys of values files. One that other tools use too is not enough by itself.
	valuesKeys = map[string]int{
		"replicaCount": 2, "nameOverride": 2, "fullnameOverride": 2, "imagePullSecrets": 2, "podAnnotations": 2,
		"nodeSelector": 2, "tolerations": 2, "affinity": 2, "serviceAccount": 2, "ingress": 2, "autoscaling": 2,
		"replicas": 2, "persistence": 1, "image": 1, "resources": 1, "service": 1, "global": 1,
	}
)

// IsHousekeeping tells documents, and the settings of the forge, of CI and of a developer's tools.
func IsHousekeeping(file string) bool {
	name := path.Base(file)
	isToolFile := toolFile.MatchString(name) && !isValuesName(file) && !isHelmfile(file)
	return isHidden(file) || slices.Contains(documentExtensions, path.Ext(name)) || isToolFile
}

// isHidden leaves out a folder such as .helm, whose name says that it is deployed.
func isHidden(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
		return strings.HasPrefix(name, ".") && !slices.Contains(deployFolders, name[1:])
	})
}

// liesAside tells the files that are there to be read, copied or tested with.
func liesAside(file string) bool {
	top, _, _ := strings.Cut(file, "/")
	return slices.Contains(asideAtTop, top) || hasFolder(file, asideFolders) ||
		sampleFile.MatchString(path.Base(file)) || discover.Idle(file)
}

func hasFolder(file string, names []string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains(names, dir)
	})
}

func isSettings(file string) bool { return manifests.HasExtension(file) || isGoTemplate(file) }

func isGoTemplate(file string) bool {
	return manifests.HasExtension(strings.TrimSuffix(file, ".gotmpl")) && path.Ext(file) == ".gotmpl"
}

func isValuesName(file string) bool {
	return path.Ext(file) != ".json" &&
		(strings.Contains(path.Base(file), "values") || hasFolder(file, []string{"values"}))
}

func isHelmfile(file string) bool {
	folders := []string{"helmfile.d", "helmfile", "helmfiles"}
	return isSettings(file) && (strings.HasPrefix(path.Base(file), "helmfile") || hasFolder(file, folders))
}
