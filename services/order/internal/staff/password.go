package staff

import (
	"crypto/rand"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/text/unicode/norm"

	"github.com/hanbeon-pay/hanbeon/internal/problem"
)

const minPasswordLength = 12

// nobodysHash is checked when a login is unknown, so that the refusal takes as long as any other.
const nobodysHash = "$2a$10$00000000000000000000000000000000000000000000000000000"

// Password is a new password, hashed. Hashing is slow, so it is done before a transaction begins.
type Password struct {
	hash      string
	generated string
}

// ChoosePassword checks and hashes a password that a person chose. Field names it in a refusal.
func ChoosePassword(field, chosen string) (Password, error) {
	if utf8.RuneCountInString(norm.NFKC.String(chosen)) < minPasswordLength {
		return Password{}, problem.Invalid(field, "must have %d characters or more", minPasswordLength)
	}
	hash, err := bcrypt.GenerateFromPassword(bcryptInput(chosen), bcrypt.DefaultCost)
	return Password{hash: string(hash)}, err
}

// GeneratePassword makes a random password, which the call that stores it answers with.
func GeneratePassword() (Password, error) {
	text := strings.ToLower(rand.Text())
	password, err := ChoosePassword("password", text)
	password.generated = text
	return password, err
}

func passwordMatches(hash, typed string) bool {
	return bcrypt.CompareHashAndPassword([]byte(hash), bcryptInput(typed)) == nil
}

// bcryptInput fits any password into bcrypt's 72 bytes, which are only 24 Korean letters.
// Normalizing makes Hangul match whether the keyboard sent syllables or their parts.
func bcryptInput(password string) []byte {
	return []byte(digest("hanbeon password " + norm.NFKC.String(password)))
}
