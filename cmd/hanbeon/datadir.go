package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/hanbeon-pay/hanbeon/devkit/embedded"
	"github.com/hanbeon-pay/hanbeon/internal/config"
	"github.com/hanbeon-pay/hanbeon/internal/database"
	"github.com/hanbeon-pay/hanbeon/internal/seal"
)

// The files of generated secrets.
const (
	apiKeyFile        = "api-key"
	encryptionKeyFile = "encryption-key"
	internalTokenFile = "internal-token"
	adminPasswordFile = "admin-password"
)

// dataDir is the folder where dev keeps its databases and the secrets that it generates.
type dataDir string

func (d dataDir) path(file string) string { return filepath.Join(string(d), file) }

// claim creates the folder, and keeps a second dev out of it until release.
func (d dataDir) claim() (release func(), err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, fmt.Errorf("%sDATA_DIR: %w", config.Prefix, err)
	}
	lock := flock.New(d.path("lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("%sDATA_DIR: %w", config.Prefix, err)
	case !locked:
		return nil, fmt.Errorf("%sDATA_DIR: another `hanbeon dev` is using %s", config.Prefix, d)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (d dataDir) databasePath(service config.Service) string { return d.path(string(service) + ".db") }

func (d dataDir) hasDatabase(service config.Service) bool {
	_, err := os.Stat(d.databasePath(service))
	return err == nil
}

func (d dataDir) openDatabase(ctx context.Context, service config.Service) (*database.DB, error) {
	return embedded.OpenSQLite(ctx, d.databasePath(service))
}

// read returns "" for a secret that has not been generated.
func (d dataDir) read(file string) (config.Secret, error) {
	secret, err := os.ReadFile(d.path(file))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return config.Secret(strings.TrimSpace(string(secret))), err
}

// fill gives an unset secret the value in file, and generates that first if need be.
func (d dataDir) fill(secret *config.Secret, file string, generate func() string) (err error) {
	if *secret != "" {
		return nil
	}
	if *secret, err = d.read(file); err != nil || *secret != "" {
		return err
	}
	generated := generate()
	*secret = config.Secret(generated)
	return os.WriteFile(d.path(file), []byte(generated+"\n"), 0o600)
}

func newEncryptionKey() string {
	key := make([]byte, seal.KeySize)
	_, _ = rand.Read(key) // It never fails.
	return base64.StdEncoding.EncodeToString(key)
}

// newToken has only letters and digits, so a double click selects it and no shell needs it quoted.
func newToken() string { return rand.Text() + rand.Text() }
