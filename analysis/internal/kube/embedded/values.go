package embedded

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"text/template/parse"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/api/resource"
	netutils "k8s.io/utils/net"
)

func parseDuration(text string) error {
	_, err := time.ParseDuration(text)
	return withoutPrefix(err, "time: ")
}

func parseRegex(text string) error {
	_, err := syntax.Parse(text, syntax.Perl)
	return withoutPrefix(err, "error parsing regexp: ")
}

func parseCron(text string) error {
	return parseSchedule(cron.Minute|cron.Hour|cron.Dom|cron.Month|cron.Dow, text)
}

func parseCronWithSeconds(text string) error {
	return parseSchedule(cron.Second|cron.Minute|cron.Hour|cron.Dom|cron.Month|cron.DowOptional, text)
}

func parseSchedule(fields cron.ParseOption, text string) error {
	// Which zones exist depends on the operator's own database, and the parser panics on a zone that stands alone.
	for strings.HasPrefix(text, "TZ=") || strings.HasPrefix(text, "CRON_TZ=") {
		_, text, _ = strings.Cut(text, " ")
		text = strings.TrimSpace(text)
	}
	_, err := cron.NewParser(fields | cron.Descriptor).Parse(text)
	return err
}

func parseGoTemplate(text string) error {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, "", "", map[string]*parse.Tree{})
	return withLine(err, "template: :")
}

func parseCIDR(text string) error {
	_, _, err := netutils.ParseCIDRSloppy(text)
	return err
}

// hugeExponent matches a quantity whose digits would take minutes to work out.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

func parseQuantity(text string) error {
	if hugeExponent.MatchString(text) {
		return errors.New("the exponent is too large")
	}
	if _, err := resource.ParseQuantity(strings.TrimSpace(text)); err != nil {
		return errors.New("it must be a number, with a suffix such as `m`, `k`, `Mi` or `Gi` or none")
	}
	return nil
}

func withoutPrefix(err error, prefix string) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.TrimPrefix(err.Error(), prefix))
}
