package source

import "testing"

func TestMistypedAddresses(t *testing.T) {
	for address, want := range map[string]bool{
		"hhttps://example.test/a.git":        true,
		"htps://example.test":                true,
		"htpps://example.test":               true,
		"ttp://example.test":                 true,
		"https:/example.test":                true,
		"https//example.test":                true,
		"oci://https:/example.test":          true,
		"oci://https://example.test":         true,
		"https://https://example.test":       true,
		"https://example.test":               false,
		"HTTP://example.test":                false,
		"oci://http.example.test/a":          false,
		"oci://http:5000/a":                  false,
		"https://proxy.test/https://a.test/": false,
		"git+https://example.test/a@charts":  false,
		"s3://bucket/charts":                 false,
		"ftps://example.test":                false,
		"git@example.test:a/b.git":           false,
	} {
		if got := mistyped(address) != nil; got != want {
			t.Errorf("%s: mistyped is %v, want %v", address, got, want)
		}
	}
}
