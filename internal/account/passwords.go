package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/kith/kith/internal/model"
)

const (
	minPassword = 8
	maxPassword = 1024

	hashFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$"
)

// A Hasher runs argon2id, a few at a time, since each run takes a core and megabytes of memory.
type Hasher struct {
	cost    cost
	running chan struct{}
}

type cost struct {
	kibibytes, passes uint32
	lanes             uint8
}

// NewHasher returns a hasher whose new hashes take the given memory. At most concurrency run at
// once: if that is zero, one for every two cores.
func NewHasher(memory model.Bytes, concurrency int) *Hasher {
	if concurrency == 0 {
		concurrency = (runtime.GOMAXPROCS(0) + 1) / 2
	}
	return &Hasher{cost{uint32(memory >> 10), 2, 1}, make(chan struct{}, concurrency)}
}

// Stretch derives 32 bytes from a secret, as slowly as a password is hashed.
func (h *Hasher) Stretch(ctx context.Context, secret, salt []byte) ([]byte, error) {
	return h.derive(ctx, secret, salt, h.cost)
}

func (h *Hasher) derive(ctx context.Context, secret, salt []byte, c cost) ([]byte, error) {
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
		return argon2.IDKey(secret, salt, c.passes, c.kibibytes, c.lanes, 32), nil
	case <-ctx.Done():
		return nil, model.Unavailable.Errorf("too many passwords are waiting to be checked")
	}
}

// hash checks a new password, and returns its hash in the PHC string format.
func (h *Hasher) hash(ctx context.Context, password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < minPassword || n > maxPassword {
		return "", model.Invalid.Errorf("password must have %d to %d characters", minPassword, maxPassword)
	}
	salt := []byte(rand.Text())
	key, err := h.derive(ctx, norm.NFC.Bytes([]byte(password)), salt, h.cost)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashFormat, h.cost.kibibytes, h.cost.passes, h.cost.lanes) + encode(salt) + "$" + encode(key), err
}

// matches takes as long for an empty hash as for a real one, so timing does not reveal accounts.
func (h *Hasher) matches(ctx context.Context, hash, password string) (bool, error) {
	c, salt, want := h.cost, []byte("no such account"), []byte(nil)
	if hash != "" {
		var err error
		if c, salt, want, err = parseHash(hash); err != nil {
			return false, fmt.Errorf("a stored password hash is malformed: %w", err)
		}
	}
	key, err := h.derive(ctx, norm.NFC.Bytes([]byte(password)), salt, c)
	return err == nil && subtle.ConstantTimeCompare(key, want) == 1, err
}

func parseHash(hash string) (c cost, salt, key []byte, err error) {
	var rest string
	if _, err = fmt.Sscanf(hash, hashFormat+"%s", &c.kibibytes, &c.passes, &c.lanes, &rest); err != nil {
		return c, nil, nil, err
	}
	saltText, keyText, _ := strings.Cut(rest, "$")
	if salt, err = base64.RawStdEncoding.DecodeString(saltText); err == nil {
		key, err = base64.RawStdEncoding.DecodeString(keyText)
	}
	return c, salt, key, err
}
