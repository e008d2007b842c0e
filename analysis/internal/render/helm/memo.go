package helm

import (
	"context"
	"crypto/sha256"
	"sync/atomic"

	"github.com/leadline-bot/leadline/config/memo"
)

// memoBytes bounds the texts that one contentMemo keeps answers for.
const memoBytes = 24 << 20

// contentMemo keeps what was computed from a text, since base, head and what-if renders share most of a chart.
// It forgets everything when it is full. The zero value is ready.
type contentMemo[T any] struct {
	current atomic.Pointer[generation[T]]
}

// generation holds the answers since a contentMemo was last emptied, and the size of their texts.
type generation[T any] struct {
	answers memo.Map[[sha256.Size]byte, T]
	size    atomic.Int64
}

// get returns compute(text), which the caller must not change.
func (m *contentMemo[T]) get(text []byte, compute func([]byte) (T, error)) (T, error) {
	current := m.current.Load()
	if current == nil {
		m.current.CompareAndSwap(nil, &generation[T]{})
		current = m.current.Load()
	}
	return current.answers.Get(context.Background(), sha256.Sum256(text), func() (T, error) {
		// The first text of a generation is kept whatever its size.
		if size := int64(len(text)); current.size.Add(size) <= max(memoBytes, size) {
			return compute(text)
		}
		m.current.CompareAndSwap(current, nil)
		return m.get(text, compute)
	})
}
