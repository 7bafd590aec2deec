package model

// A User is an account. A deleted one keeps only its id.
type User struct {
	Revision
	ID ID
	Profile
	Names        Names
	PasswordHash string

	EmailVerified, PhoneVerified     bool
	FindableByEmail, FindableByPhone bool
	// VisibleDays hides older posts from everyone else. Zero shows them all.
	VisibleDays int

	// Epoch ends, by rising, every session but KeptSession.
	Epoch       int64
	KeptSession ID

	// Banned refuses the user any new session, and BanReason is what they are told.
	Banned    bool
	BanReason string
}

// A Profile is what anyone may know of an account.
type Profile struct {
	// Username is as its owner spelt it. The form that is unique is among the account's [Names].
	Username    string
	DisplayName string
	AvatarURL   string
	Bio         string
}

// A Person is a user on a list.
type Person struct {
	ID ID
	Profile
	// Since is when the tie began, on a list that has one tie. Note comes with a request.
	Since Time
	Note  string
}

// EndSessions ends every session that the user has.
func (u *User) EndSessions() { u.Epoch, u.KeptSession = u.Epoch+1, 0 }

// Exists reports whether the account was made and has not been deleted.
func (p *Profile) Exists() bool { return p.Username != "" }

// Deleted reports whether the account was made and is gone for good. One that neither exists nor
// is deleted belongs to a sign-up that was held up, and may yet succeed.
func (u *User) Deleted() bool { return !u.Exists() && u.Epoch > 0 }

// Admits reports whether s is a live session of this user.
func (u *User) Admits(s *Session, now Time) bool {
	return u.Exists() && s.User == u.ID && now < s.Expires && (s.Epoch == u.Epoch || s.ID == u.KeptSession)
}

// A NameKind is a sort of name that at most one user holds.
type NameKind int

// Names are claimed in this order, so that two sign-ups never wait for each other.
const (
	Username NameKind = iota
	Email
	Phone
	ExternalID
	nameKinds
)

// Names are a user's normalised names, each empty if the user has none of its kind.
type Names [nameKinds]string

// A Name is one normalised name.
type Name struct {
	Kind  NameKind
	Value string
}

func (k NameKind) String() string {
	return [...]string{"username", "email", "phone", "external_id"}[k]
}

// Taken is the refusal of a name that another user holds.
func (k NameKind) Taken() error {
	return [...]Code{UsernameTaken, EmailTaken, PhoneTaken, ExternalIDTaken}[k].Errorf("that %s is taken", k)
}

// A Session is one login. Only the hash of its token is kept.
type Session struct {
	TokenHash string
	ID        ID
	User      ID
	Epoch     int64
	Device    string
	Expires   Time
}

// A Circle is a named group of a user's friends.
type Circle struct {
	Owner, ID ID
	Name      string
	Members   []ID
}
