package outbound

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// GitEnv adds to env the settings that make git follow the network's rules when it talks to address.
//
// Under the guard, git may use only HTTP and HTTPS, connects only to the IP addresses
// checked here, and follows no redirect: follow those first, with Client.
func (n *Network) GitEnv(ctx context.Context, env []string, address string) ([]string, error) {
	env = append(slices.Clone(env), "GIT_TERMINAL_PROMPT=0")
	if n.caBundle != "" {
		// The bundle takes the place of git's own, so the system's authorities come from their folder.
		env = append(env, "GIT_SSL_CAINFO="+n.caBundle, "GIT_SSL_CAPATH=/etc/ssl/certs")
	}
	target, err := url.Parse(address)
	if err != nil || (target.Scheme != "http" && target.Scheme != "https") {
		if n.guard {
			return nil, errors.New("git may use only HTTP and HTTPS here")
		}
		return env, nil
	}
	proxy, err := n.proxyFor(target)
	if err != nil {
		return nil, err
	}
	if proxy != nil {
		env = GitConfig(env, "http.proxy", proxy.String())
	}
	if !n.guard {
		return env, nil
	}
	if proxy == nil {
		env = GitConfig(env, "http.proxy", "")
	}
	return n.pinGit(ctx, env, target)
}

func (n *Network) pinGit(ctx context.Context, env []string, target *url.URL) ([]string, error) {
	host := target.Hostname()
	// curl would look such a name up in another spelling than the one that is pinned.
	if strings.ContainsFunc(host, func(r rune) bool { return r > '~' || r == '%' }) {
		return nil, fmt.Errorf("the host name %q is not plain ASCII", host)
	}
	checked, err := n.check(ctx, host, portOf(target))
	if err != nil {
		return nil, err
	}
	env = GitConfig(append(env, "GIT_ALLOW_PROTOCOL=http:https"), "http.followRedirects", "false")
	if checked == nil || strings.Contains(host, ":") {
		return env, nil
	}
	addresses := make([]string, len(checked))
	for i, ip := range checked {
		addresses[i] = ip.String()
		if ip.Is6() {
			addresses[i] = "[" + addresses[i] + "]"
		}
	}
	return GitConfig(env, "http.curloptResolve", host+":"+portOf(target)+":"+strings.Join(addresses, ",")), nil
}

// GitConfig adds one git setting to an environment, where a secret does not show in the list of processes.
func GitConfig(env []string, key, value string) []string {
	count := 0
	for _, variable := range env {
		if number, found := strings.CutPrefix(variable, "GIT_CONFIG_COUNT="); found {
			count, _ = strconv.Atoi(number)
		}
	}
	return append(slices.Clip(env),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1))
}
