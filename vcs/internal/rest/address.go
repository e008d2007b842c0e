package rest

import (
	"errors"
	"net/url"
	"strings"

	"github.com/leadline-bot/leadline/config"
)

// SiteURL checks a forge's address and returns it as a browser shows it, whether
// it was given so or as the API's address.
func SiteURL(address, apiPath string) (string, error) {
	u, err := url.Parse(address)
	if err != nil || !config.IsWebAddress(address) || u.User != nil {
		return "", errors.New("the forge's address must look like https://HOST, without credentials")
	}
	return strings.TrimSuffix(strings.TrimRight(address, "/"), apiPath), nil
}

// SplitPath splits "owner/name".
func SplitPath(path string) (owner, name string) {
	owner, name, _ = strings.Cut(path, "/")
	return owner, name
}
