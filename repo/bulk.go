package repo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo/outbox"
	"github.com/kith/kith/repo/store"
)

// A Bulk load writes users and pairs plainly and in batches, without intents, reservations or
// events. That is safe only because nothing else uses the store: it has never served, it is marked
// until the load ends, and a lease keeps other loads out. The load checks names and limits against
// an index in memory, of about 200 bytes for each user and 40 for each pair.
type Bulk struct {
	db     store.Engine
	ids    *outbox.Outbox
	clock  model.Clock
	limits *model.Limits
	lease  *store.Keeper

	index map[model.ID]int32
	users []bulkUser
	names map[model.Name]model.ID
	// ties holds, by the indices of two users, a bit for each tie that stands between them.
	ties map[[2]int32]tieBits

	stamp        model.Time
	pendingUsers []model.User
	pendingPairs map[twoIDs]model.Pair
	writing      sync.WaitGroup
	writeErr     error
}

type bulkUser struct {
	id     model.ID
	counts [model.Ties]int32
	// followers holds the length of each bucket. They are numbered from the first.
	followers []int
	changed   bool
}

type tieBits uint16

func bitsOf(p *model.Pair) (bits tieBits) {
	for i := range p.Sides {
		for tie := range model.Ties {
			if p.Sides[i].Has(tie) {
				bits |= bit(i, tie)
			}
		}
	}
	return bits
}

func bit(side int, tie model.Tie) tieBits { return 1 << (side*int(model.Ties) + int(tie)) }

const (
	bulkBatch = 4000
	// Stamps lie this far back, so that every conditional write beats them, on any clock.
	bulkLag = time.Hour
)

// BeginBulk starts a load, or resumes one that was cut short. It returns [ErrServed] if it is too
// late for that. The caller must Close the load, after a successful Finish or without one.
func BeginBulk(ctx context.Context, db store.Engine, options outbox.Options, limits *model.Limits) (_ *Bulk, err error) {
	b := &Bulk{
		db: db, clock: options.Clock, limits: limits,
		index: map[model.ID]int32{}, names: map[model.Name]model.ID{},
		ties: map[[2]int32]tieBits{}, pendingPairs: map[twoIDs]model.Pair{},
	}
	if b.lease, err = store.Keep(ctx, db, "import", b.clock, options.Alone); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, b.Close(ctx))
		}
	}()
	resumed := false
	_, err = enterPhase(ctx, db, b.clock(), loading, func(from Phase) error {
		resumed = from == loading
		return refuseIfServed(from)
	})
	if err != nil {
		return nil, err
	}
	if b.ids, err = outbox.Open(ctx, db, options); err != nil {
		return nil, err
	}
	return b, b.readIndex(ctx, resumed)
}

// readIndex learns what earlier loads stored. After one that was cut short, it derives it all again.
func (b *Bulk) readIndex(ctx context.Context, rederive bool) error {
	err := users.Scan(ctx, b.db, func(rows []model.User) error {
		var e effects
		for i := range rows {
			b.indexUser(&rows[i])
			e.write(seedClaims(&rows[i])...)
		}
		return b.writeIf(ctx, rederive, e.writes)
	})
	if err != nil {
		return err
	}
	err = pairs.Scan(ctx, b.db, func(rows []model.Pair) error {
		var e effects
		for i := range rows {
			b.indexPair(&rows[i])
			e.write(derivePair(&rows[i], b.clock()).writes...)
		}
		return b.writeIf(ctx, rederive, e.writes)
	})
	for i := range b.users {
		b.users[i].changed = rederive
	}
	return err
}

func (b *Bulk) writeIf(ctx context.Context, needed bool, writes []store.Write) error {
	if !needed {
		return nil
	}
	return b.db.Write(ctx, writes)
}

func (b *Bulk) indexUser(u *model.User) {
	b.index[u.ID], b.users = int32(len(b.users)), append(b.users, bulkUser{id: u.ID})
	for kind, value := range u.Names {
		if value != "" {
			b.names[model.Name{Kind: model.NameKind(kind), Value: value}] = u.ID
		}
	}
	b.stamp = max(b.stamp, u.Version)
}

func (b *Bulk) indices(p *model.Pair) [2]int32 {
	return [2]int32{b.index[p.Sides[0].User], b.index[p.Sides[1].User]}
}

// indexPair counts the ties of p that are new to the index.
func (b *Bulk) indexPair(p *model.Pair) {
	at := b.indices(p)
	added := bitsOf(p) &^ b.ties[at]
	b.ties[at] |= added
	for i := range p.Sides {
		mine, theirs := &b.users[at[i]], &b.users[at[1-i]]
		for tie := range model.Ties {
			if added&bit(i, tie) != 0 {
				mine.counts[tie]++
				mine.changed = true
			}
		}
		if added&bit(i, model.Follow) != 0 {
			bucket := int(p.Sides[i].FollowerBucket - firstBucket)
			theirs.followers = append(theirs.followers, make([]int, max(bucket+1-len(theirs.followers), 0))...)
			theirs.followers[bucket]++
			theirs.changed = true
		}
	}
	b.stamp = max(b.stamp, p.Version)
}

func (b *Bulk) nextStamp() model.Time {
	b.stamp = max(b.stamp+1, b.clock().Add(-bulkLag))
	return b.stamp
}

func seedClaims(u *model.User) (writes []store.Write) {
	for kind, value := range u.Names {
		if value != "" {
			writes = append(writes, claims[kind].Seed(claim{Revision: u.Revision, Name: value, User: u.ID}, u.Version))
		}
	}
	return writes
}

// Holder returns the id of the user with a name, or zero.
func (b *Bulk) Holder(name model.Name) model.ID { return b.names[name] }

// AddUser gives a new user an id and stores it. It refuses a name that is taken.
func (b *Bulk) AddUser(ctx context.Context, u model.User) (_ model.ID, err error) {
	for kind, value := range u.Names {
		if b.Holder(model.Name{Kind: model.NameKind(kind), Value: value}) != 0 {
			return 0, model.NameKind(kind).Taken()
		}
	}
	if u.ID, err = b.ids.NewID(ctx); err != nil {
		return 0, err
	}
	u.Version = b.nextStamp()
	b.indexUser(&u)
	b.pendingUsers = append(b.pendingUsers, u)
	return u.ID, b.flushIfFull(ctx)
}

// StartTie is [Repo.EditPair] for an edit that starts the given tie from actor, and ends none. It
// reports false if that tie stands already.
func (b *Bulk) StartTie(ctx context.Context, actor, other model.ID, tie model.Tie, edit Edit[model.Pair]) (bool, error) {
	p := model.NewPair(actor, other)
	at, side := b.indices(&p), 0
	if actor > other {
		side = 1
	}
	before := b.ties[at]
	if before&bit(side, tie) != 0 {
		return false, nil
	}
	if before != 0 {
		var err error
		if p, err = b.pair(ctx, p); err != nil {
			return false, err
		}
	}

	p.Version = b.nextStamp()
	if err := edit(&p, p.Version); err != nil {
		return false, err
	}
	limit, _ := b.limits.Of(tie)
	for i, added := 0, bitsOf(&p)&^before; i < len(at); i++ {
		if user := &b.users[at[i]]; added&bit(i, tie) != 0 && int(user.counts[tie]) >= limit {
			return false, b.limits.Full(user.id, tie)
		}
	}
	if err := placeFollowers(&p, b.followerBucket); err != nil {
		return false, err
	}
	b.indexPair(&p)
	b.pendingPairs[twoIDs{p.Sides[0].User, p.Sides[1].User}] = p
	return true, b.flushIfFull(ctx)
}

func (b *Bulk) pair(ctx context.Context, key model.Pair) (model.Pair, error) {
	if p, ok := b.pendingPairs[twoIDs{key.Sides[0].User, key.Sides[1].User}]; ok {
		return p, nil
	}
	if b.writing.Wait(); b.writeErr != nil {
		return key, b.writeErr
	}
	return pairs.Get(ctx, b.db, key)
}

func (b *Bulk) followerBucket(followed model.ID) (model.ID, error) {
	lengths := b.users[b.index[followed]].followers
	last := len(lengths) - 1
	if last < 0 || lengths[last] >= bucketRows {
		last++
	}
	return firstBucket + model.ID(last), nil
}

func (b *Bulk) flushIfFull(ctx context.Context) error {
	if len(b.pendingUsers)+len(b.pendingPairs) < bulkBatch {
		return nil
	}
	return b.flush(ctx)
}

// flush writes what is pending in the background, while the next batch is read. Users go before
// their pairs, and pairs before what follows from them, so a kill leaves nothing that a resumed
// load can't trace.
func (b *Bulk) flush(ctx context.Context) error {
	if b.writing.Wait(); b.writeErr != nil {
		return b.writeErr
	}
	var steps [3][]store.Write
	for i := range b.pendingUsers {
		u := &b.pendingUsers[i]
		steps[0], steps[2] = append(steps[0], users.Seed(*u, u.Version)), append(steps[2], seedClaims(u)...)
	}
	for _, p := range b.pendingPairs {
		steps[1], steps[2] = append(steps[1], pairs.Seed(p, p.Version)), append(steps[2], derivePair(&p, b.clock()).writes...)
	}
	b.pendingUsers = b.pendingUsers[:0]
	clear(b.pendingPairs)
	b.writing.Go(func() {
		for _, writes := range steps {
			if b.writeErr = b.write(ctx, writes); b.writeErr != nil {
				return
			}
		}
	})
	return nil
}

func (b *Bulk) write(ctx context.Context, writes []store.Write) error {
	if !b.lease.Holds() {
		return errors.New("the import stalled and lost its lock on the store: run it again")
	}
	return b.db.Write(ctx, writes)
}

// Finish writes the counts, and lets services and other loads in.
func (b *Bulk) Finish(ctx context.Context) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	if b.writing.Wait(); b.writeErr != nil {
		return b.writeErr
	}
	// Counts get a stamp that no row records, so it must not run ahead of the next load's clock.
	rev := model.Revision{Version: b.clock().Add(-bulkLag)}
	for batch := range slices.Chunk(b.users, bulkBatch) {
		var writes []store.Write
		for i := range batch {
			writes = batch[i].appendCounts(writes, rev)
		}
		if err := b.write(ctx, writes); err != nil {
			return err
		}
	}
	_, err := enterPhase(ctx, b.db, b.clock(), fresh, refuseIfServed)
	if errors.Is(err, ErrServed) {
		return nil // the write timed out but landed, and a service has started since
	}
	return err
}

func (u *bulkUser) appendCounts(writes []store.Write, rev model.Revision) []store.Write {
	if !u.changed {
		return writes
	}
	for tie, count := range u.counts {
		if count > 0 {
			writes = append(writes, slotTable.Seed(slots{Revision: rev, User: u.id, Tie: model.Tie(tie).String(), Counted: int(count)}, rev.Version))
		}
	}
	for i, length := range u.followers {
		if i > 0 || length > sampleRows {
			row := bucket{Revision: rev, Pile: followers.name(u.id), Start: firstBucket + model.ID(i), Open: length}
			writes = append(writes, buckets.Seed(row, rev.Version))
		}
	}
	return writes
}

// Close ends the load. Unless it was finished, the store stays marked until a load is.
func (b *Bulk) Close(ctx context.Context) error {
	b.writing.Wait()
	ctx = context.WithoutCancel(ctx)
	var err error
	if b.ids != nil {
		err = b.ids.Close(ctx)
	}
	return errors.Join(err, b.lease.Release(ctx))
}
