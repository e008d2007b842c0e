package rendering

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/operator"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var lineInError = regexp.MustCompile(`line (\d+): (.*)`)

// checkCatalog reports a file of the repository's own catalog that the change breaks, and names one that was broken.
func checkCatalog(pass *rules.Pass) {
	for _, name := range catalog.OwnFiles(pass.Head.Tree()) {
		file, err := catalog.ReadOwn(pass.Head.Tree(), name)
		if err == nil {
			err = operator.Validate(file)
		}
		if err == nil {
			continue
		}
		line, reason := 1, strings.Join(strings.Fields(err.Error()), " ")
		if match := lineInError.FindStringSubmatch(err.Error()); match != nil {
			// The pattern takes only digits.
			line, _ = strconv.Atoi(match[1])
			reason, _, _ = strings.Cut(match[0], " in type ")
		}
		message := fmt.Sprintf("`%s` is not valid, so its kinds are not checked as it says: %s.", name, reason)
		if slices.Contains(pass.Files, name) {
			pass.Report(model.Problem{At: model.Line("", name, line), Key: name, Evident: true, Message: message})
		} else {
			pass.Note(message)
		}
	}
}
