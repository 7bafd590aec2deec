package model

// A Cursor is the last position that a page covered. The zero value is the start of any list.
type Cursor struct {
	// Group is the bucket, or whatever else orders a list ahead of the id.
	Group ID
	ID    ID
	// Seq, unless it is zero, is how far a page got within what ID names. Events do not carry it.
	Seq int64
}

// Before reads the cursor as the exclusive bound of a list that runs newest first.
func (c Cursor) Before() ID {
	if c.ID == 0 {
		return MaxID
	}
	return c.ID
}

// Precedes reports whether c comes before d in a list that runs oldest first.
func (c Cursor) Precedes(d Cursor) bool {
	return c.Group < d.Group || c.Group == d.Group && c.ID < d.ID
}

// DefaultLimit is the length of a page for which none was asked.
const DefaultLimit = 20

// A Window asks for up to Limit items past a cursor.
type Window struct {
	Cursor
	Limit int
}

// A Page may hold fewer items than were asked for. Next is zero only at the end of the list.
type Page[T any] struct {
	Items []T
	Next  Cursor
}

// Last reports whether the list ends with this page.
func (p Page[T]) Last() bool { return p.Next == Cursor{} }

// At is the position of an id in a list that is ordered by id alone.
func At(id ID) Cursor { return Cursor{ID: id} }

// Cut makes a page of the first limit items. at gives an item's position.
func Cut[T any](items []T, limit int, at func(T) Cursor) Page[T] {
	if len(items) <= limit {
		return Page[T]{Items: items}
	}
	return Page[T]{Items: items[:limit], Next: at(items[limit-1])}
}

// ScanBudget bounds the rows that one page may pass over. A page that spends it comes back short.
const ScanBudget = 2000

// Fill makes a page of what keep lets through, from as many pages of fetch as that takes. It
// looks one item ahead, so that short of its budget the cursor says nothing of what keep dropped.
func Fill[Raw, T any](w Window, fetch func(Window) (Page[Raw], error), keep func([]Raw) ([]T, error), at func(T) Cursor) (Page[T], error) {
	var items []T
	limit, scanned := w.Limit, 0
	for w.Limit++; ; w.Limit = min(4*w.Limit, ScanBudget/2) {
		raw, err := fetch(w)
		if err != nil {
			return Page[T]{}, err
		}
		kept, err := keep(raw.Items)
		if err != nil {
			return Page[T]{}, err
		}
		if items == nil {
			items = kept
		} else {
			items = append(items, kept...)
		}
		if len(items) > limit {
			return Cut(items, limit, at), nil
		}
		if scanned += w.Limit; raw.Last() || scanned >= ScanBudget {
			return Page[T]{Items: items, Next: raw.Next}, nil
		}
		w.Cursor = raw.Next
	}
}

// Map applies f to each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
