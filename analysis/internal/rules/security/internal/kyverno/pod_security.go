package kyverno

import (
	"cmp"
	"slices"

	"k8s.io/pod-security-admission/api"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security/internal/admission"
)

type podSecurity struct {
	Level   string      `json:"level"`
	Version string      `json:"version"`
	Exclude []exemption `json:"exclude"`
}

// exemption frees a pod, or its containers of some images, from one control.
type exemption struct {
	ControlName     string   `json:"controlName"`
	Images          []string `json:"images"`
	RestrictedField string   `json:"restrictedField"`
}

// controls has Kyverno's name for each reason that the library gives.
var controls = map[string]string{
	"privileged":                        "Privileged Containers",
	"host namespaces":                   "Host Namespaces",
	"hostPath volumes":                  "HostPath Volumes",
	"hostPort":                          "Host Ports",
	"hostProcess":                       "HostProcess",
	"forbidden sysctls":                 "Sysctls",
	"forbidden AppArmor profile":        "AppArmor",
	"forbidden AppArmor profiles":       "AppArmor",
	"seLinuxOptions":                    "SELinux",
	"procMount":                         "/proc Mount Type",
	"seccompProfile":                    "Seccomp",
	"non-default capabilities":          "Capabilities",
	"unrestricted capabilities":         "Capabilities",
	"restricted volume types":           "Volume Types",
	"allowPrivilegeEscalation != false": "Privilege Escalation",
	"runAsNonRoot != true":              "Running as Non-root",
	"runAsUser=0":                       "Running as Non-root user",
}

// check judges a pod, or the pods of a workload. The fields are those of a pod.
func (p *podSecurity) check(o *object.Object, more []exemption) outcome {
	level, errLevel := api.ParseLevel(p.Level)
	version, errVersion := api.ParseVersion(cmp.Or(p.Version, api.VersionLatest))
	if errLevel != nil || errVersion != nil {
		return notRun("it names no level and version of Pod Security")
	}
	var verdict admission.Verdict
	exemptions := slices.Concat(p.Exclude, more)
	for _, violation := range admission.Violations(o, api.LevelVersion{Level: level, Version: version}) {
		exempt := func(field object.Node) admission.Match {
			return admission.Any(exemptions, func(e exemption) admission.Match {
				return admission.If(e.ControlName == controls[violation.Reason]).And(e.frees(field))
			})
		}
		verdict.Add(admission.All(violation.Fields, exempt).Not().Then(func() admission.Verdict {
			at := slices.IndexFunc(violation.Fields, func(n object.Node) bool { return exempt(n) != admission.Yes })
			return admission.Verdict{Refusals: []admission.Refusal{{
				Check:   violation.Reason,
				Message: "Pod Security `" + p.Level + "` forbids this: " + violation.Detail + ".",
				Field:   violation.Fields[at].Path()[len(o.PodTemplate().Path()):],
			}}}
		}))
	}
	return outcomeOf(verdict)
}

func (e exemption) frees(field object.Node) admission.Match {
	match := admission.Yes
	if e.RestrictedField != "" {
		match = admission.Unknown("it exempts single values from Pod Security")
	}
	for _, container := range field.Object.Containers() {
		if image := container.Get("image"); len(e.Images) > 0 && field.Path().HasPrefix(container.Path()) {
			if !image.Known() {
				return admission.Unknown(admission.DependsOnValue)
			}
			return match.And(admission.If(anyWildcard(e.Images, image.Str())))
		}
	}
	return match
}
