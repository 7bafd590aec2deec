-- Times and versions are microseconds since 1970. docs/data-model.md explains the tables.
-- Unified compaction suits them all, since rows are deleted or written with old timestamps.


-- THE STORE ITSELF

-- One row: the format version, and whether the store has served.
CREATE TABLE IF NOT EXISTS store_state (
  name text,
  version bigint,
  op bigint,
  prior_op bigint,
  format bigint,
  phase text,
  created bigint,
  identity text,
  secret blob,
  PRIMARY KEY (name)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Node numbers, and jobs that one process at a time does.
CREATE TABLE IF NOT EXISTS leases (
  name text,
  version bigint,
  op bigint,
  prior_op bigint,
  holder text,
  held_until bigint,
  work_from bigint,
  work_to bigint,
  PRIMARY KEY (name)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Changes under way. Each is deleted within moments and never read unless its writer fails, so
-- its tombstones go early: a row that came back would lie in a bucket that nobody reads.
CREATE TABLE IF NOT EXISTS outbox (
  node bigint,
  bucket bigint,
  id bigint,
  kind text,
  subject_id bigint,
  object_id bigint,
  base_version bigint,
  cursor_group bigint,
  cursor_id bigint,
  payload blob,
  trace text,
  PRIMARY KEY ((node, bucket), id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'}
  AND gc_grace_seconds = 3600;

-- Events that kept failing.
CREATE TABLE IF NOT EXISTS parked_events (
  shard bigint,
  id bigint,
  kind text,
  subject_id bigint,
  object_id bigint,
  base_version bigint,
  cursor_group bigint,
  cursor_id bigint,
  cause text,
  PRIMARY KEY (shard, id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Kept for a day.
CREATE TABLE IF NOT EXISTS idempotency_keys (
  key_hash blob,
  version bigint,
  op bigint,
  prior_op bigint,
  request_hash blob,
  operation_id bigint,
  sealed_answer blob,
  PRIMARY KEY (key_hash)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- The directory of each list that has no limit, with the counts of large ones.
CREATE TABLE IF NOT EXISTS buckets (
  pile text,
  start bigint,
  version bigint,
  op bigint,
  prior_op bigint,
  open_rows bigint,
  guarded_rows bigint,
  PRIMARY KEY (pile, start)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- What to erase with a user or a comment.
CREATE TABLE IF NOT EXISTS dependents (
  owner_id bigint,
  bucket bigint,
  id bigint,
  kind text,
  parent_id bigint,
  PRIMARY KEY ((owner_id, bucket), id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};


-- ACCOUNTS

-- Decides. A deleted user keeps only the id and the epoch.
CREATE TABLE IF NOT EXISTS users (
  id bigint,
  version bigint,
  op bigint,
  prior_op bigint,
  username text,
  username_folded text,
  email text,
  phone text,
  external_id text,
  display_name text,
  avatar_url text,
  bio text,
  password_hash text,
  email_verified boolean,
  phone_verified boolean,
  findable_by_email boolean,
  findable_by_phone boolean,
  visible_days bigint,
  session_epoch bigint,
  kept_session bigint,
  banned boolean,
  ban_reason text,
  PRIMARY KEY (id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Claims on names. One counts only while its user holds the name.
CREATE TABLE IF NOT EXISTS users_by_username (
  username text,
  version bigint,
  op bigint,
  prior_op bigint,
  user_id bigint,
  user_version bigint,
  PRIMARY KEY (username)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS users_by_email (
  email text,
  version bigint,
  op bigint,
  prior_op bigint,
  user_id bigint,
  user_version bigint,
  PRIMARY KEY (email)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS users_by_phone (
  phone text,
  version bigint,
  op bigint,
  prior_op bigint,
  user_id bigint,
  user_version bigint,
  PRIMARY KEY (phone)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS users_by_external_id (
  external_id text,
  version bigint,
  op bigint,
  prior_op bigint,
  user_id bigint,
  user_version bigint,
  PRIMARY KEY (external_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS sessions (
  token_hash blob,
  user_id bigint,
  id bigint,
  epoch bigint,
  device text,
  expires bigint,
  PRIMARY KEY (token_hash)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS sessions_by_user (
  user_id bigint,
  id bigint,
  token_hash blob,
  epoch bigint,
  device text,
  expires bigint,
  PRIMARY KEY (user_id, id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};


-- RELATIONSHIPS

-- Decides. Each tie holds its start, 0 if there never was one, or -1 if it has ended.
CREATE TABLE IF NOT EXISTS pairs (
  low_id bigint,
  high_id bigint,
  version bigint,
  op bigint,
  prior_op bigint,
  low_friend bigint,
  low_follow bigint,
  low_request bigint,
  low_requested bigint,
  low_block bigint,
  low_mute bigint,
  low_hide bigint,
  low_note text,
  low_expires bigint,
  low_bucket bigint,
  high_friend bigint,
  high_follow bigint,
  high_request bigint,
  high_requested bigint,
  high_block bigint,
  high_mute bigint,
  high_hide bigint,
  high_note text,
  high_expires bigint,
  high_bucket bigint,
  accepted_by bigint,
  PRIMARY KEY ((low_id, high_id))
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Holds a list to its limit under races. Its key is 'USER/TIE'.
CREATE TABLE IF NOT EXISTS slots (
  list text,
  version bigint,
  op bigint,
  prior_op bigint,
  counted bigint,
  reserved_ids frozen<list<bigint>>,
  pair_versions frozen<list<bigint>>,
  PRIMARY KEY (list)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Slots taken since a version of a list's row. Its key is 'USER/TIE/VERSION'. The id 0 closes it.
CREATE TABLE IF NOT EXISTS slot_queues (
  queue text,
  other_id bigint,
  pair_version bigint,
  PRIMARY KEY (queue, other_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Derived from pairs, like the tables down to restriction_hints.
CREATE TABLE IF NOT EXISTS friends (
  user_id bigint,
  friend_id bigint,
  since bigint,
  PRIMARY KEY (user_id, friend_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS following (
  user_id bigint,
  followed_id bigint,
  since bigint,
  PRIMARY KEY (user_id, followed_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS followers (
  user_id bigint,
  bucket bigint,
  follower_id bigint,
  since bigint,
  PRIMARY KEY ((user_id, bucket), follower_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- tie is request (outgoing) or requested (incoming).
CREATE TABLE IF NOT EXISTS friend_requests (
  user_id bigint,
  tie text,
  other_id bigint,
  since bigint,
  note text,
  expires bigint,
  PRIMARY KEY ((user_id, tie), other_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- tie is block, mute or hide.
CREATE TABLE IF NOT EXISTS restrictions (
  user_id bigint,
  tie text,
  other_id bigint,
  since bigint,
  PRIMARY KEY ((user_id, tie), other_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- A Bloom filter of whom a user shares a restriction with, either way.
CREATE TABLE IF NOT EXISTS restriction_hints (
  user_id bigint,
  slot bigint,
  is_set boolean,
  PRIMARY KEY (user_id, slot)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS circles (
  user_id bigint,
  id bigint,
  version bigint,
  op bigint,
  prior_op bigint,
  name text,
  member_ids frozen<list<bigint>>,
  PRIMARY KEY (user_id, id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Friends of friends, as varint gaps between sorted ids. Kept for a day.
CREATE TABLE IF NOT EXISTS second_degree (
  user_id bigint,
  chunk bigint,
  chunks bigint,
  built bigint,
  friends_digest bigint,
  gaps blob,
  PRIMARY KEY (user_id, chunk)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};


-- POSTS

-- Decides.
CREATE TABLE IF NOT EXISTS posts (
  id bigint,
  version bigint,
  op bigint,
  prior_op bigint,
  author_id bigint,
  deleted boolean,
  body text,
  media_ids frozen<list<bigint>>,
  media_types frozen<list<text>>,
  audience text,
  audience_ids frozen<list<bigint>>,
  published bigint,
  narrower text,
  narrower_ids frozen<list<bigint>>,
  widenings bigint,
  bucket bigint,
  PRIMARY KEY (id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Derived from posts, like album.
CREATE TABLE IF NOT EXISTS posts_by_author (
  author_id bigint,
  bucket bigint,
  post_id bigint,
  published bigint,
  PRIMARY KEY ((author_id, bucket), post_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS album (
  author_id bigint,
  bucket bigint,
  post_id bigint,
  published bigint,
  PRIMARY KEY ((author_id, bucket), post_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- References, in buckets of three days, kept for two weeks. Bucket -1 lists late deliveries.
CREATE TABLE IF NOT EXISTS timelines (
  user_id bigint,
  bucket bigint,
  post_id bigint,
  author_id bigint,
  delivered bigint,
  PRIMARY KEY ((user_id, bucket), post_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Authors whose followers fetch their posts.
CREATE TABLE IF NOT EXISTS pulled_authors (
  shard bigint,
  author_id bigint,
  since bigint,
  PRIMARY KEY (shard, author_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Decides. A like stands while its version is odd. Its key is 'POST/USER'.
CREATE TABLE IF NOT EXISTS likes (
  post_and_user text,
  id bigint,
  version bigint,
  bucket bigint,
  restricted boolean,
  PRIMARY KEY (post_and_user, id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Derived from likes.
CREATE TABLE IF NOT EXISTS likes_by_post (
  post_id bigint,
  bucket bigint,
  id bigint,
  user_id bigint,
  reply_to bigint,
  restricted boolean,
  guarded boolean,
  PRIMARY KEY ((post_id, bucket), id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Decides.
CREATE TABLE IF NOT EXISTS comments (
  id bigint,
  version bigint,
  op bigint,
  prior_op bigint,
  post_id bigint,
  bucket bigint,
  user_id bigint,
  reply_to bigint,
  restricted boolean,
  guarded boolean,
  thread frozen<list<bigint>>,
  deleted boolean,
  body text,
  PRIMARY KEY (id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Derived from comments.
CREATE TABLE IF NOT EXISTS comments_by_post (
  post_id bigint,
  bucket bigint,
  id bigint,
  user_id bigint,
  reply_to bigint,
  restricted boolean,
  guarded boolean,
  PRIMARY KEY ((post_id, bucket), id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS notifications (
  user_id bigint,
  bucket bigint,
  id bigint,
  kind text,
  actor_id bigint,
  post_id bigint,
  delivered bigint,
  PRIMARY KEY ((user_id, bucket), id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- How far each user has seen and read.
CREATE TABLE IF NOT EXISTS marks (
  user_id bigint,
  name text,
  position bigint,
  PRIMARY KEY (user_id, name)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

CREATE TABLE IF NOT EXISTS media (
  id bigint,
  version bigint,
  op bigint,
  prior_op bigint,
  owner_id bigint,
  content_type text,
  size bigint,
  post_id bigint,
  held_until bigint,
  PRIMARY KEY (id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Files by the minute of their announcement, until checked for a post.
CREATE TABLE IF NOT EXISTS uploads (
  slot bigint,
  media_id bigint,
  owner_id bigint,
  PRIMARY KEY (slot, media_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};
