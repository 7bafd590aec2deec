package client

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"strconv"
	"strings"
)

// A List is a list on the server. Nothing is fetched until it is read.
type List[T any] struct {
	client *Client
	path   string
	query  url.Values
}

func list[T any](c *Client, path string) List[T] { return List[T]{client: c, path: path} }

// A Page is part of a list. It may be short, or empty: only an empty Next ends the list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next"`
	// Total is set on lists of what two users have in common.
	Total int `json:"total"`
}

// Page fetches up to limit items from a cursor. Zero and "" are the server's default and the start.
func (l List[T]) Page(ctx context.Context, limit int, cursor string) (Page[T], error) {
	query := url.Values{}
	maps.Copy(query, l.query)
	if limit != 0 {
		query.Set("limit", strconv.Itoa(limit))
	}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	return get[Page[T]](ctx, l.client, l.path+"?"+query.Encode())
}

// Items yields every item, fetching pageSize at a time. It stops after the first error.
func (l List[T]) Items(ctx context.Context, pageSize int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := ""; ; {
			page, err := l.Page(ctx, pageSize, cursor)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = page.Next; cursor == "" {
				return
			}
		}
	}
}

// All fetches the whole list.
func (l List[T]) All(ctx context.Context) (all []T, err error) {
	for item, err := range l.Items(ctx, 100) {
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

func withIDs(path string, ids []ID) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return path + "?ids=" + strings.Join(texts, ",")
}

func items[T any](page Page[T], err error) ([]T, error) { return page.Items, err }
