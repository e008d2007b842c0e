package snapshot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/config"
)

// Format is the version of the file. It rises with any new key, since a reader refuses the keys that it does not know.
const Format = 1

const header = "# Printed by `leadline snapshot`. To refresh it, run that again.\n"

// Write prints the snapshot with its maps in order.
func (s *Snapshot) Write(w io.Writer) error {
	text := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := cmp.Or(encoder.Encode(s), encoder.Close()); err != nil {
		return err
	}
	_, err := text.WriteTo(w)
	return err
}

// Is reports whether a file is a snapshot that can be read.
func Is(content []byte) bool {
	_, err := Parse(content)
	return err == nil
}

// Parse reads a snapshot. An error completes the sentence "The snapshot cannot be used: ".
func Parse(content []byte) (*Snapshot, error) {
	text := tree.Text(content)
	if !bytes.Contains(text, []byte("leadlineSnapshot")) {
		return nil, errNoSnapshot
	}
	if err := object.CheckBounds(text); err != nil {
		return nil, err
	}
	s, err := decode(text)
	switch {
	case s.Format > Format:
		return nil, fmt.Errorf("it has format %d, and this leadline reads format %d at most", s.Format, Format)
	case err != nil:
		return nil, faultOf(err)
	case s.Format < 1:
		return nil, errNoSnapshot
	}
	for _, section := range []struct {
		what    string
		missing bool
	}{
		{AllAPIs, len(s.APIs) == 0}, {AllNamespaces, len(s.Namespaces) == 0},
		{AllSecrets, s.Secrets == nil}, {AllConfigMaps, s.ConfigMaps == nil},
	} {
		if section.missing && !s.lacks(section.what) {
			s.NotListed = append(s.NotListed, Gap{What: section.what, Reason: "not in the file"})
		}
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	return s, nil
}

var (
	errNoSnapshot = errors.New("it is not what `leadline snapshot` prints")
	errSeveral    = errors.New("it holds more than one document")
)

// decode passes over empty documents. After an error the snapshot holds what could be read.
func decode(text []byte) (*Snapshot, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	var found *Snapshot
	for {
		var next *Snapshot
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return cmp.Or(found, &Snapshot{}), nil
		case err != nil:
			return cmp.Or(found, next, &Snapshot{}), err
		case found != nil && next != nil:
			return found, errSeveral
		}
		found = cmp.Or(found, next)
	}
}

var faultLine = regexp.MustCompile(`line \d+`)

// faultOf keeps only the line of the library's message, which quotes the file and names Go's types.
func faultOf(err error) error {
	if errors.Is(err, errSeveral) {
		return err
	}
	return fmt.Errorf("%s is not as `leadline snapshot` prints it", cmp.Or(faultLine.FindString(err.Error()), "it"))
}

func (s *Snapshot) check() error {
	if _, err := time.Parse(time.DateOnly, s.Taken); err != nil {
		return errors.New("`taken` is not a date such as 2026-01-31")
	}
	if config.CheckKubernetesVersion(s.KubernetesVersion) != nil {
		return errors.New("`kubernetesVersion` is not a Kubernetes version")
	}
	for _, name := range sortedKeys(s.Definitions) {
		for _, version := range s.Definitions[name].Versions {
			if version.Schema != "" && !json.Valid([]byte(version.Schema)) {
				return fmt.Errorf("a schema of `%s` is not JSON", name)
			}
		}
	}
	return nil
}
