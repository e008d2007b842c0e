package config

import (
	"cmp"
	"time"
)

// Limits bound what one review may use. A zero field means its default.
type Limits struct {
	ChartTime     time.Duration `yaml:"chartTime"`
	KustomizeTime time.Duration `yaml:"kustomizeTime"`
	FetchTime     time.Duration `yaml:"fetchTime"`
	PluginTime    time.Duration `yaml:"pluginTime"`
	WorkerMemory  Size          `yaml:"workerMemory"`
	FileSize      Size          `yaml:"fileSize"`
	ChartSize     Size          `yaml:"chartSize"`
	// SourceSize bounds a fetched git repository or OCI artifact.
	SourceSize     Size `yaml:"sourceSize"`
	Units          int  `yaml:"units"`
	DiscoveryDepth int  `yaml:"discoveryDepth"`
	// AliasGrowth bounds the bytes that aliases add to a YAML file, and Nesting the depth of its
	// maps and lists. Outside workers, these two are set by analysis.LimitYAML.
	AliasGrowth Size `yaml:"aliasGrowth"`
	Nesting     int  `yaml:"nesting"`
	// Trials bounds the trial reviews that locate findings and prove fixes.
	Trials int `yaml:"trials"`
}

// WithDefaults fills in every limit that is not set.
func (l Limits) WithDefaults() Limits {
	return Limits{
		ChartTime:      cmp.Or(l.ChartTime, 10*time.Second),
		KustomizeTime:  cmp.Or(l.KustomizeTime, 120*time.Second),
		FetchTime:      cmp.Or(l.FetchTime, 120*time.Second),
		PluginTime:     cmp.Or(l.PluginTime, 60*time.Second),
		WorkerMemory:   cmp.Or(l.WorkerMemory, 1<<30),
		FileSize:       cmp.Or(l.FileSize, 20<<20),
		ChartSize:      cmp.Or(l.ChartSize, 100<<20),
		SourceSize:     cmp.Or(l.SourceSize, 1<<30),
		Units:          cmp.Or(l.Units, 20000),
		DiscoveryDepth: cmp.Or(l.DiscoveryDepth, 32),
		AliasGrowth:    cmp.Or(l.AliasGrowth, 16<<20),
		Nesting:        cmp.Or(l.Nesting, 256), // several times the depth of the largest CRDs
		Trials:         cmp.Or(l.Trials, 200),
	}
}
