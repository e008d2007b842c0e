package access

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"net/url"
	"time"
)

// timeSize is the length of the time that a sealed value starts with.
const timeSize = 8

// sealedCookies are cookies that only this server can read or make. Every replica derives the same key from the OAuth
// client's secret, so a new secret ends all sessions.
type sealedCookies struct {
	aead   cipher.AEAD
	path   string
	secure bool
}

func newSealedCookies(publicURL, secret string) (sealedCookies, error) {
	address, err := url.Parse(publicURL + ReportsPath)
	if err != nil {
		return sealedCookies{}, err
	}
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "leadline cookies", 32)
	if err != nil {
		return sealedCookies{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return sealedCookies{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return sealedCookies{aead: aead, path: address.EscapedPath(), secure: address.Scheme == "https"}, err
}

// set seals the value together with the cookie's name and its end, which a browser could otherwise change.
func (c sealedCookies) set(w http.ResponseWriter, name, value string, age time.Duration) {
	plain := binary.BigEndian.AppendUint64(nil, uint64(time.Now().Add(age).Unix()))
	sealed := c.aead.Seal(nil, nil, append(plain, value...), []byte(name))
	c.write(w, name, base64.RawURLEncoding.EncodeToString(sealed), int(age.Seconds()))
}

// get returns "" for a cookie that is missing, has ended or is not ours.
func (c sealedCookies) get(r *http.Request, name string) string {
	for _, cookie := range r.CookiesNamed(name) {
		sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value) // other text does not open
		plain, err := c.aead.Open(nil, nil, sealed, []byte(name))
		if err == nil && time.Now().Unix() < int64(binary.BigEndian.Uint64(plain)) {
			return string(plain[timeSize:])
		}
	}
	return ""
}

func (c sealedCookies) remove(w http.ResponseWriter, name string) { c.write(w, name, "", -1) }

func (c sealedCookies) write(w http.ResponseWriter, name, value string, maxAge int) {
	// Lax, because readers come by a link on the forge.
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: c.path, MaxAge: maxAge,
		Secure: c.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}
