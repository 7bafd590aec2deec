//go:build servers

package system

import (
	"strings"
	"syscall"
	"testing"

	"github.com/kith/kith/client"
	. "github.com/kith/kith/internal/kithtest"
)

func TestMigrateIsSafeToRepeatAndToRunTwiceAtOnce(t *testing.T) {
	b := UnmigratedServers(t)
	output, code := b.Run(t, "api")
	Equal(t, "the exit code before migrating", code, 1)
	contains(t, output, "run `kith migrate`")

	one, other := b.Spawn(t, "kith", "migrate"), b.Spawn(t, "kith", "migrate")
	Equal(t, "exit codes", []int{one.Wait(), other.Wait()}, []int{0, 0})
	output = one.Output() + other.Output() + succeed(t, b, "migrate")
	Equal(t, "times applied", strings.Count(output, "Applied 0001"), 1)
	b.Start(t).Person(t, "ada")
}

func TestStartUpNamesTheServerThatItCannotReach(t *testing.T) {
	for variable, server := range map[string]string{"KITH_REDIS_ADDRS": "Redis", "KITH_KAFKA_BROKERS": "Kafka"} {
		addr := UnusedAddr(t)
		output, code := Servers(t).With(variable, addr).Run(t, "api")
		Equal(t, "the exit code", code, 1)
		contains(t, output, server+" at "+addr)
	}
}

func TestAWorkerKilledWithEventsInHandLosesNone(t *testing.T) {
	b, ctx := Servers(t), t.Context()
	api, doomed := b.Serve(t, "api"), b.Serve(t, "fanout-worker")
	author, friend := api.Person(t, "author"), api.Person(t, "friend")
	Befriend(t, author, friend)
	api.Drain(t)

	doomed.Signal(syscall.SIGSTOP)
	post := Must(author.Publish(ctx, client.Draft{Text: "hello"}))(t)
	Check(t, friend.Like(ctx, post.ID))
	b.Serve(t, "fanout-worker")
	doomed.Kill()
	api.Drain(t)
	Equal(t, "the friend's timeline", PostIDs(Must(friend.Timeline().All(ctx))(t)), []client.ID{post.ID})
	Equal(t, "the author's badge", Must(author.Badge(ctx))(t), client.Badge{Count: 1})
}

func TestWithoutRedisReadsAndPostsGoOnAndRevocationsWait(t *testing.T) {
	redis := NewRedis(t)
	kith, ctx := Servers(t).With("KITH_REDIS_ADDRS", redis.Addr).Start(t), t.Context()
	author, friend := kith.Person(t, "author"), kith.Person(t, "friend")
	Befriend(t, author, friend)

	redis.Stop()
	post := Must(author.Publish(ctx, client.Draft{Text: "hello"}))(t)
	Equal(t, "the post", Must(friend.Post(ctx, post.ID))(t).Text, "hello")
	Refused(t, author.Hide(ctx, friend.ID), "unavailable")

	redis.Start()
	kith.Drain(t)
	Refused(t, Err(friend.Post(ctx, post.ID)), "not_found")
	Check(t, author.Unhide(ctx, friend.ID))
	Equal(t, "the friend's timeline", PostIDs(Must(friend.Timeline().All(ctx))(t)), []client.ID{post.ID})
}

func TestABlockOnOneNodeHoldsOnAnotherWithRedisCluster(t *testing.T) {
	b, ctx := Servers(t).With("KITH_REDIS_ADDRS", Stack(t, "TEST_REDIS_CLUSTER")), t.Context()
	one, other := b.Start(t), b.Start(t)
	author, friend := one.Person(t, "author"), other.Person(t, "friend")
	Befriend(t, author, friend)
	post := Must(author.Publish(ctx, client.Draft{Text: "hello"}))(t)
	other.Drain(t)
	Equal(t, "the friend's timeline", PostIDs(Must(friend.Timeline().All(ctx))(t)), []client.ID{post.ID})
	Check(t, author.Block(ctx, friend.ID))
	Equal(t, "the timeline after the block", PostIDs(Must(friend.Timeline().All(ctx))(t)), nil)
}
