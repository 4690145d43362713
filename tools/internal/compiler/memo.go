package compiler

import "sync"

// Memo computes the value for each key once, however many goroutines ask.
type Memo[K comparable, V any] struct{ calls sync.Map }

// Get returns what compute returned the first time that key was asked for.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	call, _ := m.calls.LoadOrStore(key, sync.OnceValues(compute))
	return call.(func() (V, error))()
}

// A Recent holds up to twice generationSize bytes, and each entry counts for entrySize more than its value.
const (
	generationSize = 32 << 20
	entrySize      = 256
)

// Recent holds the values that were last stored or asked for, in bounded memory.
type Recent[K comparable, V any] struct {
	mu         sync.Mutex
	young, old map[K]sized[V]
	youngSize  int
}

type sized[V any] struct {
	value V
	size  int
}

// Get returns the value of a key, if it is still held.
func (r *Recent[K, V]) Get(key K) (V, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, ok := r.young[key]
	if !ok {
		if entry, ok = r.old[key]; ok {
			r.add(key, entry)
		}
	}
	return entry.value, ok
}

// Put stores a value that refers to size bytes, unless that is too many.
func (r *Recent[K, V]) Put(key K, value V, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if size += entrySize; size <= generationSize {
		r.add(key, sized[V]{value, size})
	}
}

func (r *Recent[K, V]) add(key K, entry sized[V]) {
	if r.young == nil || r.youngSize+entry.size > generationSize {
		r.young, r.old, r.youngSize = map[K]sized[V]{}, r.young, 0
	}
	r.young[key], r.youngSize = entry, r.youngSize+entry.size
}
