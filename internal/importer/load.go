// Package importer loads files into the store. It streams them, applies the same rules as the API,
// skips and reports the rows that break one, and can be run again over what it has loaded.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kith/kith/internal/account"
	"github.com/kith/kith/internal/graph"
	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/store"
)

// batchRows is how many rows are in hand at once.
const batchRows = 2000

// A Target is a store that is being loaded.
type Target interface {
	// user returns the id of the user with the application's external id, whom it adds if need be.
	user(ctx context.Context, a account.Application) (id model.ID, added bool, err error)
	// start applies a rule that starts a tie, and reports false if that stands already.
	start(ctx context.Context, from, to model.ID, tie model.Tie, rule repo.Edit[model.Pair]) (bool, error)
	// workers is how many calls it takes at once.
	workers() int
}

// Load makes each edge a friendship or a follow, and each new node a user.
func (l *EdgeList) Load(ctx context.Context, into Target, tie model.Tie) (*Report, error) {
	run := &load{target: into, tie: tie, nodes: map[string]node{}, report: newReport(l.preamble)}
	batch := make([]edge, 0, batchRows+1)
	for more := true; more; {
		var e edge
		if e, more = l.next(); more {
			batch = append(batch, e)
			if l.symmetric && tie == model.Follow && e.problem == "" && e.from != e.to {
				batch = append(batch, edge{line: e.line, from: e.to, to: e.from})
			}
		}
		if len(batch) >= batchRows || !more {
			if err := run.batch(ctx, batch); err != nil {
				return run.report, err
			}
			batch = batch[:0]
		}
	}
	return run.report, l.rows.err()
}

type load struct {
	target Target
	tie    model.Tie
	nodes  map[string]node
	report *Report
}

// A node is a user, or the reason why it can't be one.
type node struct {
	id      model.ID
	added   bool
	refusal string
}

func (l *load) batch(ctx context.Context, edges []edge) error {
	if err := l.resolve(ctx, edges); err != nil {
		return err
	}
	outcomes, err := store.Gather(ctx, edges, l.target.workers(), l.apply)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		l.report.record(edges[i].line, outcome)
	}
	return nil
}

func (l *load) resolve(ctx context.Context, edges []edge) error {
	var names []string
	for _, e := range edges {
		for _, name := range [...]string{e.from, e.to} {
			if _, known := l.nodes[name]; !known && e.problem == "" {
				l.nodes[name], names = node{}, append(names, name)
			}
		}
	}
	nodes, err := store.Gather(ctx, names, l.target.workers(), func(ctx context.Context, name string) (n node, err error) {
		n.id, n.added, err = l.target.user(ctx, account.Application{Names: model.Names{model.Username: "u" + name, model.ExternalID: name}, Vouched: true})
		if refusal := refusalIn(err); refusal != nil {
			return node{refusal: fmt.Sprintf("node %.60q can't have the username %.61q: %v", name, "u"+name, refusal)}, nil
		}
		return n, err
	})
	for i, n := range nodes {
		if l.nodes[names[i]] = n; n.added {
			l.report.Users++
		}
	}
	return err
}

// refusalIn tells a row that breaks a rule from a failure, which ends the import.
func refusalIn(err error) *model.Error {
	if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Code != model.Unavailable {
		return refusal
	}
	return nil
}

func (l *load) apply(ctx context.Context, e edge) (outcome, error) {
	from, to := l.nodes[e.from], l.nodes[e.to]
	switch {
	case e.problem != "":
		return outcome{BadLine, e.problem}, nil
	case from.id == 0 || to.id == 0:
		return outcome{BadLine, cmp.Or(from.refusal, to.refusal)}, nil
	case from.id == to.id:
		return outcome{reason: SelfLoop}, nil
	}
	rule := graph.Befriending(from.id)
	if l.tie == model.Follow {
		rule = graph.Following(from.id)
	}
	started, err := l.target.start(ctx, from.id, to.id, l.tie, rule)
	switch refusal := refusalIn(err); {
	case refusal == nil && !started:
		return outcome{reason: Duplicate}, err
	case refusal == nil:
		return outcome{}, err
	case refusal.Code == model.Blocked:
		return outcome{reason: Blocked}, nil
	}
	return outcome{reason: OverLimit}, nil
}
