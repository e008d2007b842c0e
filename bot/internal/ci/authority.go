package ci

import (
	"crypto/x509"
	"encoding/pem"
	"os"
)

// privateAuthority returns the file in which a GitLab runner offers its server's certificates, or "" if the system
// trusts them all already. For git a bundle takes the place of the system's, so a needless one could do harm.
func privateAuthority(file string) string {
	chain, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	options := x509.VerifyOptions{Intermediates: x509.NewCertPool()}
	options.Intermediates.AppendCertsFromPEM(chain)
	for block, rest := pem.Decode(chain); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			if _, err := certificate.Verify(options); err != nil {
				return file
			}
		}
	}
	return ""
}
