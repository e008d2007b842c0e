package config

// Plugin is a command that the operator names for a generator that leadline does not have.
type Plugin struct {
	// Name matches an Argo CD plugin's name.
	Name string `yaml:"name"`
	// Files is a glob: a folder with such a file is rendered by the command.
	Files   string   `yaml:"files"`
	Command []string `yaml:"command"`
}
