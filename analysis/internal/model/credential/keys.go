package credential

import (
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// keyStrength is how surely a key says that its value is a credential.
type keyStrength int

const (
	unrelated keyStrength = iota
	// weak is a key that also takes the name of a Secret or of one of its keys, as `tlsSecret` and `secretKey` do.
	weak
	strong
)

var (
	// stems holds a part of every word below, which rules out most keys at little cost.
	stems = strings.Fields("pas pw token secret key cred salt auth dsn jwt cookie sig webhook")

	// passwordEnding allows for the common typos in "password", and for names such as PGPASSWORD.
	passwordEnding = regexp.MustCompile(
		`(pas+w[or]{0,3}d|pass(phrase)?|token|(api|access|private|licen[cs]e|.secret)key|clientsecret)$`)
	otherPasses = strings.Fields("bypass compass overpass surpass")
	strongWords = strings.Fields("pw pwd salt authorization masterauth")
	weakWords   = strings.Fields("secret secretkey secrets passwords tokens creds auth " +
		"dsn jwt cookie sig signature webhook")
	// Before "secret" or "key", these words mean the credential itself, and not the name of one.
	ownSecrets = strings.Fields("client jwt cookie shared signing hmac session app api")
	ownKeys    = strings.Fields("api access private license licence encryption signing master app auth account " +
		"admin shared client session cookie hmac routing integration")
	// openWords make a key the name of something that holds a credential, or its public half.
	openWords = strings.Fields("existing public")
	// switchWords start the flags that take no value.
	switchWords = strings.Fields("enable disable require")
	// namedSecrets, before "secret", make it the name of a Secret.
	namedSecrets = strings.Fields("tls pull cert ca")
	// settingWords end the keys that only speak of a credential.
	settingWords = strings.Fields("name names namespace file path dir ref url uri endpoint id user username host " +
		"type mode method provider header field length ttl timeout expiry enabled store key keys prefix env")

	keyWord = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
)

func strengthOf(key string) keyStrength {
	lower := strings.ToLower(key)
	if !slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(lower, stem) }) {
		return unrelated
	}
	// Of a path such as auth.existingSecret or /data/password, the end counts.
	key = key[strings.LastIndexByte(key, '/')+1:]
	words := keyWord.FindAllString(key, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	if len(words) == 0 || (strings.HasPrefix(key, "--") && slices.Contains(switchWords, words[0])) {
		return unrelated
	}
	last, before := words[len(words)-1], words[max(len(words)-2, 0)]
	// An environment variable holds the credential itself far more often than its name.
	variable := key == strings.ToUpper(key)
	switch {
	case isStrong(last):
		return strong
	case slices.ContainsFunc(words, func(word string) bool { return slices.Contains(openWords, word) }):
		return unrelated
	case last == "secret" && slices.Contains(namedSecrets, before):
		return weak
	case last == "secret" && (variable || slices.Contains(ownSecrets, before)),
		last == "key" && slices.Contains(ownKeys, before),
		last == "key" && before == "secret" && variable:
		return strong
	case last == "key" && (variable || before == "secret"):
		return weak
	case slices.Contains(settingWords, last):
		return unrelated
	case slices.Contains(weakWords, last), strings.Contains(last, "credential"), slices.ContainsFunc(words, isStrong),
		variable && slices.Contains(words, "secret"):
		return weak
	}
	return unrelated
}

func isStrong(word string) bool {
	return (passwordEnding.MatchString(word) && !slices.Contains(otherPasses, word)) ||
		slices.Contains(strongWords, word)
}

// Under reports whether a value is a credential, going by its key.
func Under(key, value string) bool { return strengthOf(key).covers(value) }

// IsSure reports whether a key takes nothing but a credential.
func IsSure(key string) bool { return strengthOf(key) == strong }

// Surely is Under for the keys that take nothing but a credential.
func Surely(key, value string) bool { return IsSure(key) && strong.covers(value) }

// covers reports whether a value is a credential under a key of this strength.
func (s keyStrength) covers(value string) bool {
	const shortest = 4
	value = strings.TrimSpace(value)
	switch {
	case s == unrelated, len(value) < shortest, isReference(value), noSecret.MatchString(value):
		return false
	case s == strong:
		return !settingValue.MatchString(value)
	}
	// The parts of an address, or of a longer text, are judged by themselves.
	return !isName(value) && !strings.ContainsAny(value, " \n") && !strings.Contains(value, "://") &&
		!settingValue.MatchString(value) && !ordinary.MatchString(value)
}

var (
	noSecret  = regexp.MustCompile(`^(?i:true|false|null|none|enabled|disabled|required|optional|bearer|basic)$`)
	reference = regexp.MustCompile(`^\$[A-Za-z_][\w.:-]*$|^\$\(|\{\{|^(op|vault|ref\+\w+):|^<[^>]*>$|^\(hidden`)
	name      = regexp.MustCompile(`^[./]?[A-Za-z]+\d{0,2}[a-z]*([-_./:]([A-Za-z]+\d{0,2}[a-z]*|\d{1,2}[a-z]?))*$`)
)

// isReference reports whether a value stands for one that is filled in elsewhere.
func isReference(value string) bool {
	return (object.HasPlaceholder(value) && !strings.Contains(value, "\n")) || reference.MatchString(value)
}

// isName reports whether a value is words that a person would give as a name.
func isName(value string) bool { return name.MatchString(value) && len(randomWords(value)) == 0 }
