package source

import (
	"io"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// limit is a size limit, with the name of its setting.
type limit struct {
	name string
	size config.Size
}

func (l limit) check(what string, size int64) error {
	if size > int64(l.size) {
		return l.exceededBy(what)
	}
	return nil
}

func (l limit) exceededBy(what string) error {
	return unit.Errored("%s is over the %s limit of %s", what, l.name, l.size)
}

func (l limit) read(what string, from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, int64(l.size)+1))
	if err != nil {
		return nil, err
	}
	return content, l.check(what, int64(len(content)))
}
