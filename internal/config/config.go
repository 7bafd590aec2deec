// Package config declares Kith's settings, and reads them once from flags, variables and a file.
// A setting's name is the path of its field in snake case: Limits.PostLength is limits.post_length
// in a file, and KITH_LIMITS_POST_LENGTH in the environment.
package config

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/internal/remote"
)

// Config is every setting. docs/configuration.md explains them.
type Config struct {
	Data, HTTP, Ops string
	AdminKey        []model.Secret
	PublicURL       string
	Namespace       string
	TrustedProxies  []netip.Prefix
	MaxConnections  int
	MaxInFlight     int
	CacheSize       model.Bytes
	PullAbove       int
	PhoneRegion     string
	PresenceTTL     time.Duration
	DrainDelay      time.Duration

	Log struct {
		Level          slog.Level
		JSON, Requests bool
	}
	CORS   struct{ Origins []string }
	Traces struct {
		URL           string
		Authorization model.Secret
		OneIn         int
		TrustCallers  bool
	}
	Cassandra struct {
		Hosts                []string
		Keyspace, Datacenter string
		Replication          int
		remote.Access
	}
	Redis struct {
		Addrs []string
		remote.Access
	}
	Kafka struct {
		Brokers                 []string
		Partitions, Replication int
		Mechanism               string
		remote.Access
	}
	Media struct{ Dir string }
	S3    struct {
		Endpoint, Region, Bucket string
		AccessKey, SecretKey     model.Secret
		CDN                      string
	}
	Sessions struct {
		Lifetime     time.Duration
		SingleDevice bool
	}
	Passwords struct {
		Memory      model.Bytes
		Concurrency int
	}
	Ratelimit struct {
		Enabled             bool
		PerUser, PerAddress int
	}
	Codes   struct{ Lifetime time.Duration }
	SMTP    SMTP
	Webhook Webhook
	Chat    Chat
	Limits  model.Limits
}

// Chat is the settings of chat.
type Chat struct {
	Addr string
	TLS  struct{ Cert, Key string }
	// Peer is where other nodes are heard, and Advertise is how they dial that, if it differs.
	Peer, Advertise string

	Guests, OpenDMs                  bool
	Retention, GuestLifetime, Lapse  time.Duration
	IdleTimeout, RoomIdle            time.Duration
	MaxConnections, MaxDevices, Rate int
	QueueBytes                       model.Bytes
}

// inFlightPerCore is about as many requests as a core can take turns at before its caches stop helping.
const inFlightPerCore = 512

// Default returns the settings of a Kith that is given none. A number whose default is not zero
// can't be set to zero.
func Default() Config {
	c := Config{
		Data: "kith-data", HTTP: "127.0.0.1:8080", Ops: "127.0.0.1:9090", Namespace: "kith",
		MaxConnections: 20_000, MaxInFlight: inFlightPerCore * runtime.GOMAXPROCS(0), CacheSize: 512 << 20, PullAbove: 10_000, PresenceTTL: time.Minute,
		Limits: model.Limits{
			Friends: 5000, Follows: 10_000, Requests: 1000, Blocks: 10_000, Mutes: 10_000, Hidden: 10_000,
			Circles: 100, Sessions: 100, RequestLifetime: 30 * model.Day,
			PostLength: 10_000, CommentLength: 2000, ReplyDepth: 500, MediaPerPost: 9,
			PhotoBytes: 25 << 20, VideoBytes: 500 << 20, BodyBytes: 1 << 20,
		},
	}
	c.Limits.ChatLimits = model.ChatLimits{RoomMembers: 5000, Rooms: 10_000, MessageLength: 4000, FrameBytes: 64 << 10}
	c.Chat = Chat{
		Addr: "127.0.0.1:7070", Peer: "127.0.0.1:0", GuestLifetime: model.Day, Lapse: 30 * model.Day,
		IdleTimeout: 5 * time.Minute, RoomIdle: time.Minute, MaxConnections: 100_000, MaxDevices: 16, Rate: 20, QueueBytes: 1 << 20,
	}
	c.Traces.OneIn = 100
	c.Cassandra.Keyspace = "kith"
	c.Kafka.Partitions, c.Kafka.Mechanism = 12, "SCRAM-SHA-512"
	c.S3.Region = "us-east-1"
	c.Sessions.Lifetime = 90 * model.Day
	c.Codes.Lifetime, c.SMTP.Security = 15*time.Minute, "starttls"
	c.Passwords.Memory = 19 << 20
	c.Ratelimit.Enabled, c.Ratelimit.PerUser, c.Ratelimit.PerAddress = true, 100, 20
	return c
}

// Embedded reports whether Kith runs on its own data folder, without servers.
func (c *Config) Embedded() bool { return len(c.Cassandra.Hosts) == 0 }

var (
	keyspaceName  = regexp.MustCompile(`^[a-z][a-z0-9_]{0,47}$`)
	namespaceName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$`)
	regionCode    = regexp.MustCompile(`^([A-Z]{2})?$`)
)

const (
	// longestList keeps each of a user's own lists within one partition.
	longestList = 50_000
	// shortestKey puts a random server key beyond guessing.
	shortestKey = 16
)

// check refuses settings that are well-formed but can't work.
func (c *Config) check() error {
	var problems []error
	require := func(ok bool, name, rule string) {
		if !ok {
			problems = append(problems, fmt.Errorf("%s %s", describe(name), rule))
		}
	}
	const together = "must be set together with the other two of KITH_CASSANDRA_HOSTS, KITH_REDIS_ADDRS and KITH_KAFKA_BROKERS"
	some := len(c.Cassandra.Hosts)+len(c.Redis.Addrs)+len(c.Kafka.Brokers) > 0
	require(!some || len(c.Cassandra.Hosts) > 0, "cassandra.hosts", together)
	require(!some || len(c.Redis.Addrs) > 0, "redis.addrs", together)
	require(!some || len(c.Kafka.Brokers) > 0, "kafka.brokers", together)

	for section, access := range map[string]remote.Access{"cassandra": c.Cassandra.Access, "redis": c.Redis.Access, "kafka": c.Kafka.Access} {
		with := func(name string) string { return "must be set together with " + variable(section+"."+name) }
		require(access.Username == "" || access.Password != "", section+".username", with("password"))
		require(access.Password == "" || access.Username != "" || section == "redis", section+".password", with("username"))
		require((access.TLS.Cert == "") == (access.TLS.Key == ""), section+".tls.cert", with("tls.key"))
		require(access.TLS.Enabled || access.TLS == remote.TLS{}, section+".tls.enabled", "must be true for the other settings of TLS to apply")
	}
	require(!slices.ContainsFunc(c.AdminKey, func(key model.Secret) bool { return len(key) < shortestKey }), "admin_key",
		fmt.Sprintf("must be keys of at least %d characters, without spaces: `openssl rand -hex 24` makes one", shortestKey))

	c.checkOutgoing(require)

	const hostPort = "must be a host and a port, such as 127.0.0.1:8080"
	require(areAddresses(c.HTTP), "http", hostPort)
	require(areAddresses(c.Ops), "ops", hostPort)
	require(areAddresses(c.Chat.Addr), "chat.addr", hostPort)
	require(areAddresses(c.Chat.Peer), "chat.peer", hostPort)
	require(c.Chat.Advertise == "" || areAddresses(c.Chat.Advertise), "chat.advertise", hostPort)
	require(areAddresses(c.Redis.Addrs...), "redis.addrs", hostPort)
	require(areAddresses(c.Kafka.Brokers...), "kafka.brokers", hostPort)

	const httpURL = "must be an http or https URL, without a password"
	require(c.PublicURL == "" || isURL(c.PublicURL), "public_url", httpURL)
	require(c.Traces.URL == "" || isURL(c.Traces.URL), "traces.url", httpURL)
	require(c.S3.CDN == "" || isURL(c.S3.CDN), "s3.cdn", httpURL)
	require(c.S3.Bucket == "" || isURL(c.S3.Endpoint), "s3.endpoint", httpURL)
	require(c.S3.Bucket != "" || c.S3.Endpoint+c.S3.CDN == "", "s3.bucket", "must be set for media to go to S3")

	require(areOrigins(c.CORS.Origins), "cors.origins", "must be origins without a path or a default port, such as https://app.example.com or https://*.example.com")
	require(c.Data != "", "data", "must name a folder")
	require(keyspaceName.MatchString(c.Cassandra.Keyspace), "cassandra.keyspace", "must be up to 48 lower-case letters, digits and _, starting with a letter")
	require(namespaceName.MatchString(c.Namespace), "namespace", `must be up to 100 letters, digits, "_", "." and "-"`)
	require(regionCode.MatchString(c.PhoneRegion), "phone_region", "must be a country's two capital letters, such as US")
	require((c.Chat.TLS.Cert == "") == (c.Chat.TLS.Key == ""), "chat.tls.cert", "must be set together with KITH_CHAT_TLS_KEY")
	require(c.Limits.FrameBytes >= 1<<10 && c.Limits.FrameBytes <= 1<<20, "limits.frame_bytes", "must be from 1KiB to 1MiB")
	require(c.CacheSize >= 1<<20, "cache_size", "must be at least 1MiB")
	require(c.Passwords.Memory >= 8<<10 && c.Passwords.Memory <= 1<<30, "passwords.memory", "must be from 8KiB to 1GiB")
	for name, limit := range map[string]int{
		"friends": c.Limits.Friends, "follows": c.Limits.Follows, "requests": c.Limits.Requests,
		"blocks": c.Limits.Blocks, "mutes": c.Limits.Mutes, "hidden": c.Limits.Hidden,
		"room_members": c.Limits.RoomMembers, "rooms": c.Limits.Rooms,
	} {
		require(limit <= longestList, "limits."+name, fmt.Sprint("must be at most ", longestList))
	}
	return errors.Join(problems...)
}

func areAddresses(addrs ...string) bool {
	for _, addr := range addrs {
		if _, port, err := net.SplitHostPort(addr); err != nil || port == "" {
			return false
		}
	}
	return true
}

func isURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil
}
