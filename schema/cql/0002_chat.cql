-- Chat. docs/chat.md explains how a room's order is kept.

-- Stamped with the epoch of the node that wrote them. Only rows up to the head count.
CREATE TABLE IF NOT EXISTS messages (
  room text,
  block bigint,
  seq bigint,
  epoch bigint,
  sent_at bigint,
  sender_id bigint,
  nick text,
  body text,
  data text,
  resend_key text,
  PRIMARY KEY ((room, block), seq)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Stamped with seq, so a head only moves forward.
CREATE TABLE IF NOT EXISTS room_heads (
  room text,
  seq bigint,
  epoch bigint,
  sent_at bigint,
  PRIMARY KEY (room)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- The blocks of messages in which someone has spoken, for erasure.
CREATE TABLE IF NOT EXISTS messages_by_sender (
  sender_id bigint,
  bucket bigint,
  id bigint,
  room text,
  block bigint,
  PRIMARY KEY ((sender_id, bucket), id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Members and invitations. A conversation's two members are in its name instead.
CREATE TABLE IF NOT EXISTS room_members (
  room text,
  user_id bigint,
  joined bigint,
  since_seq bigint,
  invited_by bigint,
  PRIMARY KEY (room, user_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Each user's rooms and conversations.
CREATE TABLE IF NOT EXISTS rooms_by_member (
  user_id bigint,
  room text,
  joined bigint,
  since_seq bigint,
  invited_by bigint,
  PRIMARY KEY (user_id, room)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Stamped with seq, so a mark only moves forward.
CREATE TABLE IF NOT EXISTS read_marks (
  user_id bigint,
  room text,
  seq bigint,
  PRIMARY KEY (user_id, room)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- When each user was last connected, until their public rooms have lapsed.
CREATE TABLE IF NOT EXISTS chat_visits (
  user_id bigint,
  visited_at bigint,
  PRIMARY KEY (user_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};

-- Accounts that were made from a nick, and when.
CREATE TABLE IF NOT EXISTS chat_guests (
  user_id bigint,
  visited_at bigint,
  PRIMARY KEY (user_id)
) WITH compaction = {'class': 'UnifiedCompactionStrategy'};
