package main

import (
	"fmt"
	"math"
	"slices"
)

// What the capacity plan assumes of 100 million daily users. Everything else in it is measured.
const (
	plannedUsers   = 100e6
	readsPerSecond = 300_000
	// coldShare of the reads find something missing from Redis.
	coldShare = 0.1
	// Half of these are sign-ups, and half logins.
	accountWritesPerSecond = 300
	// The peak is three times the day's mean.
	peakOverMean              = 3
	postsPerDay, likesPerDay  = 0.1 * plannedUsers, 0.5 * plannedUsers
	friendsEach, timelineDays = 100, 14
	postBytes, yearsKept      = 500, 1
	keysPerUser, shareInRedis = 8, 0.2
	// firstPageBytes is a cached page of twenty friends, with fuller profiles than the benchmark's.
	firstPageBytes              = 5000
	chatConnections, sentPerDay = 0.05 * plannedUsers, 2 * plannedUsers

	replicas = 3
	// Nodes are sized to be this busy at the peak, and disks this full.
	busy, full = 0.5, 0.5

	secondsPerDay = 86_400
	gigabyte      = 1e9
)

// plan is left out unless the report has all that it needs, from the real servers.
func (p *page) plan(r *report) {
	missing := !r.Servers || r.Peak == nil || r.Idle == nil
	measured := func(name string) cost {
		all := slices.Concat(r.Operations, r.Chat)
		i := slices.IndexFunc(all, func(r result) bool { return r.Name == name })
		if i < 0 {
			missing = true
			return nil
		}
		return all[i].CPU.plus(1, all[i].Later)
	}
	atPeak := func(perDay float64) float64 { return perDay / secondsPerDay * peakOverMean }
	loads := []struct {
		name      string
		perSecond float64
		each      cost
	}{
		{"Reads, as in the peak run", readsPerSecond, nil},
		{"Reads that miss Redis", coldShare * readsPerSecond, measured("user, from Cassandra")},
		{"Sign-ups", accountWritesPerSecond / 2, measured("POST /v1/users")},
		{"Logins", accountWritesPerSecond / 2, measured("POST /v1/sessions")},
		{"Posts", atPeak(postsPerDay), measured("post")},
		{"Their deliveries", atPeak(postsPerDay) * friendsEach, measured(fanOutToHubs)},
		{"Likes", atPeak(likesPerDay), measured("like")},
		{"Direct messages", atPeak(sentPerDay), measured("chat: dm")},
	}
	if missing {
		return
	}
	loads[0].each = r.Peak.Result.CPU

	var rows []string
	row := func(name, rate string, cores cost) {
		rows = append(rows, fmt.Sprintf("%s | %s | %.1f | %.1f | %.1f | %.1f", name, rate, cores[kith], cores[redis], cores[cassandra], cores[kafka]))
	}
	var total cost
	for _, l := range loads {
		cores := cost{}.plus(l.perSecond/1e6, l.each)
		// One node was measured. This takes each replica to do all that it did.
		cores[cassandra], cores[kafka] = replicas*cores[cassandra], replicas*cores[kafka]
		total = total.plus(1, cores)
		row(l.name, fmt.Sprintf("%.0f", l.perSecond), cores)
	}
	row("**Busy cores**", "", total)
	p.say("### Capacity for 100 million daily users")
	p.table("At the peak | A second | Kith | Redis | Cassandra | Kafka", rows...)
	p.nodes(r, total, atPeak(sentPerDay)*measured("chat: dm")[kith]/1e6)
}

func (p *page) nodes(r *report, cores cost, chatCores float64) {
	disk, users := r.Peak.DiskBytes, float64(r.Peak.Users)
	// Each user of the peak run has ten rows of friends. A row of a timeline or of likes is taken for two.
	rowBytes := disk["friends"] / (10 * users)
	stored := plannedUsers*(disk["users"]+disk["users_by_username"]+disk["users_by_external_id"])/users +
		plannedUsers*(disk["friends"]+disk["pairs"])/users*friendsEach/10 +
		postsPerDay*friendsEach*timelineDays*2*rowBytes +
		365*yearsKept*((postsPerDay+sentPerDay)*postBytes+likesPerDay*3*2*rowBytes)
	var rows []string
	size := func(name string, cores, coresEach, gigabytes, gigabytesEach float64, of string) {
		nodes := max(math.Ceil(cores/busy/coresEach), math.Ceil(gigabytes/gigabytesEach), replicas)
		rows = append(rows, fmt.Sprintf("%s | %.0f | %s | %.0f | %g | %g", name, math.Ceil(cores/busy), unlessZero("%.0f GB of "+of, gigabytes), nodes, coresEach, gigabytesEach))
	}
	size("API and workers", cores[kith]-chatCores, 4, 0, 10, "memory")
	// The collector lets the heap double.
	size("Chat", chatCores, 1, 2*chatConnections*r.Idle.Bytes/gigabyte, 2.4, "memory")
	size("Redis primaries", cores[redis], 1, plannedUsers*shareInRedis*(keysPerUser*r.Peak.RedisBytesPerKey+firstPageBytes)/gigabyte, 8, "memory")
	size("Cassandra", cores[cassandra], 8, stored*replicas/full/gigabyte, 8000, "disk")
	size("Kafka", cores[kafka], 2, 0, 500, "disk")
	p.table("Service | Cores | Holds | Nodes | Cores each | GB each", rows...)
}
