package git

import (
	"context"
	"encoding/base64"

	"github.com/leadline-bot/leadline/config/outbound"
)

// Remote is a repository on a forge.
type Remote struct {
	URL                string
	Username, Password string
	// Env holds further settings for git, such as the proxy and the certificate authorities.
	Env []string
}

// String leaves the password out, so that it cannot reach a log.
func (r Remote) String() string { return r.URL }

// RunFor runs a git command that talks to the remote, whose address is among the arguments.
func (r *Repo) RunFor(ctx context.Context, remote Remote, args ...string) error {
	_, err := r.runWith(ctx, remote.environment(), nil, args...)
	return err
}

// environment hands git the credentials where no process list or file shows them.
func (r Remote) environment() []string {
	login := base64.StdEncoding.EncodeToString([]byte(r.Username + ":" + r.Password))
	settings := [][2]string{
		{"http.extraHeader", "Authorization: Basic " + login},
		// A redirect would take the credentials to an address that nobody configured.
		{"http.followRedirects", "false"},
		{"credential.helper", ""},
		// Housekeeping in the background would work on a mirror that counts as idle.
		{"gc.autoDetach", "false"},
		{"maintenance.autoDetach", "false"},
	}
	env := append([]string{"GIT_ALLOW_PROTOCOL=http:https"}, r.Env...)
	for _, setting := range settings {
		env = outbound.GitConfig(env, setting[0], setting[1])
	}
	return env
}
