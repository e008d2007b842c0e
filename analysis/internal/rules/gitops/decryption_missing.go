package gitops

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "decryption-missing",
	Severity: model.Error,
	Summary:  "An object that SOPS encrypted lies under an owner that does not decrypt.",
	Why: "A Flux Kustomization with no `decryption` refuses an encrypted Secret, " +
		"and applies nothing from its folder. " +
		"It does not inherit `decryption` from the Kustomization that installs it. " +
		"An encrypted object of another kind, or a Secret generated from an encrypted file, is a warning.",
	Remedy: "Give the Kustomization `decryption: {provider: sops}`, with a `secretRef` to the key if it needs one.",
	Example: `
-- clusters/prod/shop.yaml --
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
 metadata: {name: shop, namespace: flux-system}
 spec:
   interval: 10m
   path: ./shop
   prune: true
   sourceRef: {kind: GitRepository, name: flux-system}
-  decryption: {provider: sops}
-- shop/login.yaml --
 apiVersion: v1
 kind: Secret
 metadata: {name: login, namespace: shop}
 stringData:
   password: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
 sops: {version: 3.10.2}
`,
	Check: checkDecryption,
})

func checkDecryption(pass *rules.Pass) {
	for _, sides := range unitsAtHead(pass) {
		// Such a unit has stopped already, or gets its decryption from outside git.
		if slices.ContainsFunc(undecrypted(sides.Before), isEncryptedSecret) {
			continue
		}
		u := sides.After
		found := undecrypted(u)
		refused := slices.ContainsFunc(found, isEncryptedSecret)
		for _, o := range found {
			problem := model.Problem{At: model.Object(o), Group: u.ID}
			outcome := u.Applier.OnRefusal
			if !isEncryptedSecret(o) {
				if refused {
					continue
				}
				problem.Severity, outcome = model.Warning, u.Applier.Tool+" sends it to the cluster still encrypted"
			}
			problem.Message = fmt.Sprintf("%s is encrypted with SOPS, and %s has no `decryption`, so %s.",
				o.Title(), u.Name(), outcome)
			reportOwnerLacks(pass, u, "decryption", problem)
		}
	}
}

func isEncryptedSecret(o *object.Object) bool { return o.Is("", "Secret") && o.Encrypted() }

// undecrypted lists a unit's encrypted objects, if nothing decrypts them. It leaves out those that are marked to
// stay encrypted, and custom kinds, which an operator of their own may decrypt.
func undecrypted(u *unit.Rendered) []*object.Object {
	if u == nil || !u.Applier.RefusesEncrypted {
		return nil
	}
	return objectsWhere(u, func(o *object.Object) bool {
		return ((o.Encrypted() && hasKnownSchema(o)) || generatedFromCiphertext(o)) &&
			!strings.EqualFold(o.Annotation("kustomize.toolkit.fluxcd.io/decrypt"), "disabled")
	})
}

func generatedFromCiphertext(o *object.Object) bool {
	return o.Origin.Generated && o.Is("", "Secret") &&
		slices.ContainsFunc(o.Root().Find("data.*"), func(value object.Node) bool {
			text, err := base64.StdEncoding.DecodeString(value.Str())
			return err == nil && bytes.Contains(text, []byte("ENC[AES256_GCM,"))
		})
}
