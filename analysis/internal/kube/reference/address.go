package reference

import (
	"regexp"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Address is a host name in some text, of a form that the cluster's DNS gives to Services.
type Address struct {
	// At is the field that holds the text.
	At object.Node
	// Host is as it is written, up to the namespace.
	Host string
	// Namespace is empty for a bare name, which is looked up in the caller's.
	Name, Namespace, Port string
	// PortAt is the field that holds the port, which can be one beside At.
	PortAt object.Node
	// Sure is set when it ends in `.svc`. Any other can also be a host outside the cluster.
	Sure bool
}

const label = `[a-z0-9](?:[-a-z0-9]*[a-z0-9])?`

var (
	// fullAddress does not start inside a word, a variable or a wildcard.
	fullAddress = regexp.MustCompile(`(?:^|[^-\w})>\]%*$+\\])(` + label + `)\.(` + label +
		`)\.svc(?:\.cluster\.local\.?)?(?::(\d+))?(?:$|[^-\w.]|\.(?:\s|$))`)
	shortHost    = `(` + label + `)(?:\.(` + label + `))?(?::(\d+))?`
	shortAddress = regexp.MustCompile(`[a-z]://(?:[^\s/@"']*@)?` + shortHost + `(?:$|[\s/"',?])`)
	wholeAddress = regexp.MustCompile(`^` + shortHost + `$`)
	hostKey      = regexp.MustCompile(`(?i)(host|hostname|addr|address|server|endpoint|url)$`)
	// notCalled matches the keys of text that lists names, or describes them, and calls none.
	notCalled = regexp.MustCompile(`(?i)no_?proxy|^(dnsNames|commonName|description|subjectAltNames)$|allowed_?hosts`)
)

// Addresses lists the addresses in all of an object's text.
func Addresses(o *object.Object) (found []Address) {
	o.Root().Walk(func(n object.Node) bool {
		key := n.Key()
		if n.Str() != "" && key == "value" {
			key = n.Parent().Get("name").Str()
		}
		if text := n.Str(); text != "" && !notCalled.MatchString(key) {
			found = append(found, withPortBeside(addressesIn(n, key), key)...)
		}
		return n.Str() == "" && !notCalled.MatchString(key)
	})
	return found
}

func addressesIn(n object.Node, key string) (found []Address) {
	add := func(matches [][]string, sure bool) {
		for _, m := range matches {
			if host := strings.TrimSuffix(m[1]+"."+m[2], "."); host != "localhost" {
				found = append(found, Address{n, host, m[1], m[2], m[3], n, sure})
			}
		}
	}
	if hostKey.MatchString(key) {
		add(wholeAddress.FindAllStringSubmatch(n.Str(), 1), false)
	}
	if !strings.Contains(n.Str(), ".svc") && !strings.Contains(n.Str(), "://") {
		return found
	}
	for line := range strings.Lines(n.Str()) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
			continue
		}
		if strings.Contains(line, ".svc") {
			add(fullAddress.FindAllStringSubmatch(line, -1), true)
		}
		if strings.Contains(line, "://") {
			add(shortAddress.FindAllStringSubmatch(line, -1), false)
		}
	}
	return found
}

var (
	portKeys = strings.NewReplacer("HOST", "PORT", "Host", "Port", "host", "port")
	onlyHost = regexp.MustCompile(`^[-a-z0-9.]+$`)
	number   = regexp.MustCompile(`^[1-9]\d*$`)
)

// withPortBeside gives the host in a field such as DB_HOST the port in DB_PORT.
func withPortBeside(found []Address, key string) []Address {
	if len(found) != 1 || !strings.HasSuffix(strings.ToLower(key), "host") || !onlyHost.MatchString(found[0].At.Str()) {
		return found
	}
	at, suffix := found[0].At, len(key)-len("host")
	name := key[:suffix] + portKeys.Replace(key[suffix:])
	port := at.Parent().Get(name)
	if at.Key() != key {
		port = at.Parent().Parent().At(object.Path{{Item: true, Index: -1, Name: name}}).Get("value")
	}
	if number.MatchString(port.Scalar()) {
		found[0].Port, found[0].PortAt = port.Scalar(), port
	}
	return found
}
