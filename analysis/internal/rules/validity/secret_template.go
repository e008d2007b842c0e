package validity

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// secretFunctions are those of Sprig and those that External Secrets adds. Only their names matter to the parser.
var secretFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for name := range strings.FieldsSeq(`pkcs12key pkcs12keyPass pkcs12cert pkcs12certPass pemToPkcs12 pemToPkcs12Pass fullPemToPkcs12
		fullPemToPkcs12Pass pemTruststoreToPKCS12 pemTruststoreToPKCS12Pass filterPEM filterCertChain certSANs jwkPublicKeyPem jwkPrivateKeyPem
		toYaml fromYaml rsaDecrypt hexdec getSecretKey pemPrivateKey pemCertificate base64decode base64encode fromJSON toJSON toBytes`) {
		functions[name] = strings.TrimSpace
	}
	return functions
})

var (
	variable          = regexp.MustCompile(`\$\{[^}]*\}`)
	templatePosition  = regexp.MustCompile(`^template: [^:]*:\d+: `)
	undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)
)

func checkSecretTemplates(pass *rules.Pass, o *object.Object) {
	for _, root := range []string{"spec.target.template", "spec.externalSecretSpec.target.template", "spec.template"} {
		for _, part := range []string{"data.*", "metadata.labels.*", "metadata.annotations.*", "templateFrom[].literal"} {
			for _, text := range o.Root().Find(root + "." + part) {
				checkSecretTemplate(pass, text)
			}
		}
	}
}

func checkSecretTemplate(pass *rules.Pass, field object.Node) {
	text := variable.ReplaceAllString(field.Str(), "x")
	if !strings.Contains(text, "{{") {
		return
	}
	_, err := template.New("").Funcs(secretFunctions()).Parse(text)
	if err == nil {
		return
	}
	reason := templatePosition.ReplaceAllString(err.Error(), "")
	problem := model.Problem{
		At:      model.Field(field),
		Message: fmt.Sprintf("`%s` will not write its Secret: the template of `%s` does not parse (%s).", field.Object.ID, field.Key(), reason),
	}
	switch undefined := undefinedFunction.FindStringSubmatch(reason); {
	case undefined != nil && !field.Known():
		return
	case undefined != nil && regexp.MustCompile(`\|\s*`+undefined[1]+`\b|\b`+undefined[1]+` +[."($]`).MatchString(text):
		problem.Severity = model.Warning
		problem.Message += " A newer External Secrets could have that function."
	case undefined != nil:
		problem.Message += " A key is written `." + undefined[1] + "`, with no space after the dot."
	case strings.Contains(reason, "U+002D"):
		problem.Message += " A key with a hyphen is written `index . \"the-key\"`."
	}
	pass.Report(problem)
}
