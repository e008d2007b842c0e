package schema

import (
	"reflect"
	"strings"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// zoneName checks only the form of a name, since which zones exist depends on the server's own database.
var zoneName = syntax{"a time zone such as `Europe/Paris`", matching(`^[A-Z][\w.+-]{0,13}(/[A-Za-z][\w.+-]{0,13})*$`)}

func jobConstraints() table {
	return table{
		reflect.TypeFor[batchv1.Job]():     {required: need("spec")},
		reflect.TypeFor[batchv1.CronJob](): {required: need("spec")},
		reflect.TypeFor[batchv1.JobTemplateSpec](): {
			required: need("spec"),
			checks:   checks{"spec": at("selector", forbidden("in a CronJob"))},
		},
		reflect.TypeFor[batchv1.JobSpec](): {
			required: need("template"),
			checks: checks{
				"parallelism":             notNegative,
				"completions":             notNegative,
				"activeDeadlineSeconds":   notNegative,
				"backoffLimit":            notNegative,
				"ttlSecondsAfterFinished": notNegative,
				"backoffLimitPerIndex":    notNegative,
				"maxFailedIndexes":        notNegative,
				"completionMode":          oneOf("NonIndexed", "Indexed"),
				"podReplacementPolicy":    oneOf("TerminatingOrFailed", "Failed"),
				"template":                at("spec", podsFinish),
			},
			whole: all(
				onlyWhen("completionMode", is("Indexed"), "backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"),
				jobSpec,
			),
			defaults: defaults{
				"parallelism":    int64(1),
				"backoffLimit":   int64(6),
				"suspend":        false,
				"completionMode": "NonIndexed",
				"completions":    computed(defaultCompletions),
			},
		},
		reflect.TypeFor[batchv1.PodFailurePolicyRule](): {
			required: need("action"),
			checks:   checks{"action": oneOf("FailJob", "FailIndex", "Ignore", "Count")},
			whole:    atLeastOne("onExitCodes", "onPodConditions"),
		},
		reflect.TypeFor[batchv1.PodFailurePolicyOnExitCodesRequirement](): {
			required: need("operator", "values"),
			checks:   checks{"operator": oneOf("In", "NotIn")},
		},
		reflect.TypeFor[batchv1.CronJobSpec](): {
			required: need("schedule", "jobTemplate"),
			checks: checks{
				"concurrencyPolicy":          oneOf("Allow", "Forbid", "Replace"),
				"startingDeadlineSeconds":    notNegative,
				"timeZone":                   zoneName.value,
				"successfulJobsHistoryLimit": notNegative,
				"failedJobsHistoryLimit":     notNegative,
			},
			defaults: defaults{
				"concurrencyPolicy":          "Allow",
				"suspend":                    false,
				"successfulJobsHistoryLimit": int64(3),
				"failedJobsHistoryLimit":     int64(1),
			},
		},
	}
}

func defaultCompletions(spec object.Node) any {
	if spec.Get("parallelism").Exists() {
		return nil
	}
	return int64(1)
}

func podsFinish(c *checker, spec object.Node) {
	if policy := spec.Get("restartPolicy"); isZero(policy.Value) {
		c.add(Fault{At: policy, Code: "required", Text: "must be set to `Never` or `OnFailure` for the pods of a Job"})
	} else {
		oneOf("Never", "OnFailure")(c, policy)
	}
}

func jobSpec(c *checker, spec object.Node) {
	indexed := spec.Get("completionMode").Str() == "Indexed"
	if indexed && spec.Get("parallelism").Exists() && !spec.Get("completions").Exists() {
		c.missing(spec.Get("completions"))
	}
	restart := spec.Get("template", "spec", "restartPolicy")
	if spec.Get("podFailurePolicy").Exists() && restart.Str() == "OnFailure" {
		c.conflict(restart, spec.Get("podFailurePolicy"), "must be `Never` in a Job with a `podFailurePolicy`")
	}
	if spec.Get("manualSelector").Bool() {
		with("selector")(c, spec)
		selectsOwnPods(c, spec)
	} else if selector := spec.Get("selector"); !isZero(selector.Get("matchLabels").Value) {
		c.conflict(selector, spec.Get("manualSelector"), "is made by the server, unless `manualSelector` is true")
	}
}

// CheckSchedule returns the fault of a CronJob's schedule, if it has one.
func CheckSchedule(o *object.Object) (Fault, bool) {
	schedule := o.Get("spec", "schedule")
	fault := Fault{At: schedule, Code: "schedule"}
	if schedule.Str() == "" || !schedule.Known() {
		return fault, false
	}
	// The parser panics on a zone with nothing after it.
	if strings.Contains(schedule.Str(), "TZ") {
		fault.Text = "may not name a time zone, which goes in `spec.timeZone`"
	} else if _, err := cron.ParseStandard(schedule.Str()); err != nil {
		fault.Text = "is no cron schedule: " + err.Error()
	}
	return fault, fault.Text != ""
}
