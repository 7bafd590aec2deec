package cache

import "context"

// A Watch learns which entries a computation read, and tells when any of them is invalidated, on
// whichever process. So anything that is computed through the cache can be kept live.
type Watch struct {
	cache   *Cache
	keys    []Key // guarded by cache.mu
	changed chan struct{}
	// Rouse, if it is set before anything is watched, is called after each send on Changed. It must
	// not wait, nor use the cache.
	Rouse func()
}

// Watch returns a watch of nothing yet. The caller must Reset it when done.
func (c *Cache) Watch() *Watch { return &Watch{cache: c, changed: make(chan struct{}, 1)} }

// Track returns a context whose reads are added to the watch.
func (w *Watch) Track(ctx context.Context) context.Context {
	return reader{watch: w}.in(ctx)
}

// Note adds keys to the watch that ctx tracks, if any. It is for state that is not cached, but
// whose changes are announced by invalidating a key.
func Note(ctx context.Context, keys func() []Key) {
	if w := readerIn(ctx).watch; w != nil {
		w.Add(keys())
	}
}

// Add watches more keys.
func (w *Watch) Add(keys []Key) {
	c := w.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range keys {
		if c.watchers[key] == nil {
			c.watchers[key] = map[*Watch]struct{}{}
		}
		c.watchers[key][w] = struct{}{}
	}
	w.keys = append(w.keys, keys...)
}

// Changed receives after a watched key is invalidated.
func (w *Watch) Changed() <-chan struct{} { return w.changed }

// Reset stops watching every key.
func (w *Watch) Reset() {
	c := w.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range w.keys {
		if delete(c.watchers[key], w); len(c.watchers[key]) == 0 {
			delete(c.watchers, key)
		}
	}
	w.keys = w.keys[:0]
}

func (c *Cache) wake(key Key) {
	for w := range c.watchers[key] {
		select {
		case w.changed <- struct{}{}:
			if w.Rouse != nil {
				w.Rouse()
			}
		default:
		}
	}
}
