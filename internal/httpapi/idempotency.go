package httpapi

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/kith/kith/internal/model"
	"github.com/kith/kith/repo"
	"github.com/kith/kith/repo/store"
)

const maxKeyBytes = 255

// once runs a write so that repeats with the same key act once and get the same answer. Every try
// shares one operation id, which covers those that overlap or die half-way. Only success is kept.
//
// An answer may hold a token or a post, so it is stored sealed, with a key that takes the request
// itself to derive.
func (s *Server) once(ctx context.Context, route *route, c *call, key string) (err error) {
	if len(key) > maxKeyBytes {
		return model.BadRequest.Errorf("Idempotency-Key is longer than %d bytes", maxKeyBytes)
	}
	var user model.ID
	if route.who == aUser {
		user = c.me.ID
	}
	scope := fmt.Appendf(nil, "%d %d %q", route.who, user, key)
	name := sha256.Sum256(scope)
	request := slices.Concat(scope, fmt.Appendf(nil, " %s %q ", c.r.Method, c.r.URL.RequestURI()), c.body)
	if route.hasPassword {
		if request, err = s.Hasher.Stretch(ctx, request, name[:]); err != nil {
			return err
		}
	}
	secret := sha256.Sum256(request)
	fingerprint := sha256.Sum256(secret[:])
	seal, err := newSeal(secret[:])
	if err != nil {
		return err
	}

	attempt, err := s.Repo.BeginAttempt(ctx, string(name[:]), string(fingerprint[:]))
	if err != nil {
		return err
	}
	if err := s.checkRepeat(ctx, route, c, attempt, string(fingerprint[:])); err != nil {
		return err
	}
	if len(attempt.Answer) > 0 {
		stored, err := seal.Open(nil, nil, attempt.Answer, nil)
		if err != nil {
			return err
		}
		err = store.Unmarshal(stored, &c.answer, answerFields)
		if s.crossSite(c) {
			c.answer.Cookie = ""
		}
		return err
	}
	if err := route.handle(repo.WithOperation(ctx, attempt.Operation), c); err != nil {
		return err
	}
	return s.Repo.AnswerAttempt(ctx, attempt, seal.Seal(nil, nil, store.Marshal(&c.answer, answerFields), nil))
}

// checkRepeat refuses a request other than the one that its key was first used for. That tells the
// caller whether a password in the body is the first one's, so it counts as a guess.
func (s *Server) checkRepeat(ctx context.Context, route *route, c *call, attempt repo.Attempt, fingerprint string) error {
	same := attempt.Request == fingerprint
	if route.hasPassword {
		err := s.Accounts.Guess(ctx, "key "+attempt.Key, s.address(c.r).String(), func() (bool, error) { return same, nil })
		if err := model.Ignore(err, model.BadCredentials); err != nil {
			return err
		}
	}
	if !same {
		return model.KeyReused.Errorf("this Idempotency-Key was used for a different request")
	}
	return nil
}

func newSeal(secret []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func answerFields(s *store.Section, a *answer) {
	body := a.Body.String()
	store.Int(s, "status", &a.Status)
	store.Text(s, "cookie", &a.Cookie)
	store.Text(s, "body", &body)
	a.Body.Reset()
	a.Body.WriteString(body)
}
