package config

// Sources says how remote charts, repositories and files are reached.
type Sources struct {
	// Offline opens no connection.
	Offline bool     `yaml:"offline"`
	Mirrors []Mirror `yaml:"mirrors"`
	// CABundle is a file of further certificate authorities.
	CABundle    string       `yaml:"caBundle"`
	Credentials []Credential `yaml:"credentials"`
	// DockerConfig is a Docker configuration file whose logins and credential helpers are used.
	DockerConfig string `yaml:"dockerConfig"`

	// UserCredentials uses the Helm, Docker and git configuration of whoever runs the program.
	UserCredentials bool `yaml:"-"`
	// Guard refuses loopback, private and link-local addresses, except for AllowHosts.
	Guard bool `yaml:"-"`
	// AllowHosts lists host names, host:port pairs, addresses and CIDR ranges.
	AllowHosts []string `yaml:"-"`
}

// Mirror takes every source whose address starts with URL from Place, a URL or a folder.
type Mirror struct {
	URL   string `yaml:"url"`
	Place string `yaml:"place"`
}

// Credential is a login that is sent only to addresses under URL.
type Credential struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	// Repositories lists globs of the reviewed repositories ("host/owner/name") that may use it.
	Repositories []string `yaml:"repositories"`
}
