package config

import (
	"strings"
	"testing"
)

func TestDeployedByIsValidated(t *testing.T) {
	for entry, fault := range map[string]string{
		`{url: "https://git.example.com/acme/config.git", branch: env/prod}`: "",
		`{url: "git@git.example.com:acme/config.git"}`:                       "",
		`{url: "ssh://git@git.example.com:2222/acme/team/config"}`:           "",
		`{url: "https://dev.azure.com/acme/My%20Project/_git/config"}`:       "",
		`{branch: main}`:                          "needs a `url`",
		`{url: ../config}`:                        "HTTPS or SSH",
		`{url: "file:///srv/a"}`:                  "HTTPS or SSH",
		`{url: "ext::sh -c id"}`:                  "HTTPS or SSH",
		`{url: "https://host"}`:                   "HTTPS or SSH",
		`{url: "git@host:a/../b"}`:                "HTTPS or SSH",
		`{url: "https://host/a.git//dir"}`:        "HTTPS or SSH",
		`{url: "https://host/a?ref=main"}`:        "HTTPS or SSH",
		`{url: "https://me:hunter2@host/a"}`:      "no password",
		`{url: "https://host/a", branch: "--x"}`:  "not the name of a branch",
		`{url: "https://host/a", branch: "v1.*"}`: "not the name of a branch",
	} {
		_, err := ParseRepo([]byte("deployedBy:\n  - "+entry+"\n"), nil)
		switch {
		case err == nil && fault == "":
		case err == nil, fault == "", !strings.Contains(err.Error(), fault), strings.Contains(err.Error(), "hunter2"):
			t.Errorf("%s: got %v, want %q", entry, err, fault)
		}
	}
}

func FuzzSplitGitAddress(f *testing.F) {
	f.Add("git@git.example.com:Acme/config.git")
	f.Add("https://me@git.example.com:8443/acme/config/")
	f.Fuzz(func(t *testing.T, address string) {
		host, path := SplitGitAddress(address)
		if (host == "") != (path == "") || strings.Contains("/"+path+"/", "/../") || strings.ContainsAny(path, "?#: ") {
			t.Errorf("%q gives %q and %q", address, host, path)
		}
	})
}
