package store

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Gather calls f on each input, at most limit at once, and returns the results in order. The first
// error cancels the rest.
func Gather[In, Out any](ctx context.Context, inputs []In, limit int, f func(context.Context, In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(inputs))
	if len(inputs) <= 1 || limit == 1 {
		var err error
		for i := 0; i < len(inputs) && err == nil; i++ {
			results[i], err = f(ctx, inputs[i])
		}
		return results, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i, input := range inputs {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = f(ctx, input)
			}
			return err
		})
	}
	return results, group.Wait()
}

// Spread is [Gather] for work without results.
func Spread[In any](ctx context.Context, inputs []In, limit int, f func(context.Context, In) error) error {
	_, err := Gather(ctx, inputs, limit, func(ctx context.Context, input In) (struct{}, error) { return struct{}{}, f(ctx, input) })
	return err
}
