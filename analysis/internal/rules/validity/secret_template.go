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

// addedFunctions names the template functions that External Secrets adds to those of Sprig.
const addedFunctions = `pkcs12key pkcs12keyPass pkcs12cert pkcs12certPass pemToPkcs12 pemToPkcs12Pass
	fullPemToPkcs12 fullPemToPkcs12Pass pemTruststoreToPKCS12 pemTruststoreToPKCS12Pass filterPEM filterCertChain
	certSANs jwkPublicKeyPem jwkPrivateKeyPem toYaml fromYaml rsaDecrypt hexdec getSecretKey pemPrivateKey
	pemCertificate base64decode base64encode fromJSON toJSON toBytes`

// secretFunctions has a stand-in for each added function, since only its name matters to the parser.
var secretFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for name := range strings.FieldsSeq(addedFunctions) {
		functions[name] = strings.TrimSpace
	}
	return functions
})

var (
	variable          = regexp.MustCompile(`\$\{[^}]*\}`)
	templatePosition  = regexp.MustCompile(`^template: [^:]*:\d+: `)
	undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)
)

// templateRoots lists where the kinds of External Secrets keep a template, and templateParts where its texts are.
var (
	templateRoots = []string{"spec.target.template", "spec.externalSecretSpec.target.template", "spec.template"}
	templateParts = []string{"data.*", "metadata.labels.*", "metadata.annotations.*", "templateFrom[].literal"}
)

func checkSecretTemplates(pass *rules.Pass, o *object.Object) {
	for _, root := range templateRoots {
		for _, part := range templateParts {
			for _, text := range o.Root().Find(root + "." + part) {
				checkSecretTemplate(pass, text)
			}
		}
	}
}

// usedAsFunction reports whether a name follows a pipe or has an argument, and so is not a mistyped key.
func usedAsFunction(name, text string) bool {
	return regexp.MustCompile(`\|\s*` + name + `\b|\b` + name + ` +[."($]`).MatchString(text)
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
		At: model.Field(field),
		Message: fmt.Sprintf("`%s` will not write its Secret: the template of `%s` does not parse (%s).",
			field.Object.ID, field.Key(), reason),
	}
	switch undefined := undefinedFunction.FindStringSubmatch(reason); {
	case undefined != nil && !field.Known():
		return
	case undefined != nil && usedAsFunction(undefined[1], text):
		problem.Severity = model.Warning
		problem.Message += " A newer External Secrets could have that function."
	case undefined != nil:
		problem.Message += " A key is written `." + undefined[1] + "`, with no space after the dot."
	case strings.Contains(reason, "U+002D"):
		problem.Message += " A key with a hyphen is written `index . \"the-key\"`."
	}
	pass.Report(problem)
}
