package model

import "time"

// Time is microseconds since 1970, the unit of Cassandra's write timestamps. Zero is never.
type Time int64

// Day is 24 hours.
const Day = 24 * time.Hour

// A Clock tells the time. Tests supply their own to step it.
type Clock func() Time

// Now is the machine's clock.
func Now() Time { return Time(time.Now().UnixMicro()) }

// Add returns t+d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Sub returns t-u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t-u) * time.Microsecond }

// UTC converts t to the standard library's type.
func (t Time) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// A Revision is embedded in every row that is written conditionally.
type Revision struct {
	// Version rises with every write, and is zero for a row that does not exist.
	Version Time
	// Op and PriorOp are the last two operations to change the row. By them a writer that timed
	// out learns whether its write landed.
	Op, PriorOp ID
}

// Rev gives generic code the revision of any row that embeds one.
func (r *Revision) Rev() *Revision { return r }

// Next returns the revision that the operation op writes over r.
func (r *Revision) Next(op ID, now Time) Revision {
	return Revision{Version: max(r.Version+1, now), Op: op, PriorOp: r.Op}
}
