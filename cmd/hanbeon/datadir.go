package main

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hanbeon-pay/hanbeon/internal/config"
)

// The files of generated secrets.
const (
	apiKeyFile        = "api-key"
	encryptionKeyFile = "encryption-key"
	internalTokenFile = "internal-token"
	adminPasswordFile = "admin-password"
)

const secretBytes = 32

// dataDir is the folder where dev keeps its databases and the secrets that it generates.
type dataDir string

func (d dataDir) path(file string) string { return filepath.Join(string(d), file) }

// read returns "" for a secret that has not been generated.
func (d dataDir) read(file string) (config.Secret, error) {
	secret, err := os.ReadFile(d.path(file))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return config.Secret(strings.TrimSpace(string(secret))), err
}

// fill gives an unset secret the value in file, and generates that first if need be.
func (d dataDir) fill(secret *config.Secret, file string) (err error) {
	if *secret != "" {
		return nil
	}
	if *secret, err = d.read(file); err != nil || *secret != "" {
		return err
	}
	random := make([]byte, secretBytes)
	_, _ = rand.Read(random) // It never fails.
	generated := base64.RawURLEncoding.EncodeToString(random)
	*secret = config.Secret(generated)
	return os.WriteFile(d.path(file), []byte(generated+"\n"), 0o600)
}
