package testenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// initialize fills the server's folder with an empty cluster. initdb costs more
// than most tests do, so its result is kept in the user's cache and copied.
func (s *PostgresServer) initialize() error {
	program, err := os.Stat(filepath.Join(s.Bin, "postgres"))
	if err != nil {
		return err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	empty := filepath.Join(cache, "hanbeon", fmt.Sprintf("initdb-%d-%d", program.Size(), program.ModTime().Unix()))
	if _, err := os.Stat(empty); err == nil {
		return errors.Join(os.CopyFS(s.dir, os.DirFS(empty)), s.handOver())
	}

	if err := s.handOver(); err != nil {
		return err
	}
	initdb, err := s.spawn("initdb", "-D", s.dir, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	if err != nil {
		return err
	}
	if initdb.Wait() != 0 {
		return errors.New("initdb failed: " + initdb.Output())
	}
	// The copy appears whole or not at all. If another test got there first, or the cache is read-only, nothing is lost.
	draft := empty + "." + filepath.Base(s.dir)
	if os.CopyFS(draft, os.DirFS(s.dir)) != nil || os.Rename(draft, empty) != nil {
		_ = os.RemoveAll(draft)
	}
	return nil
}

// handOver gives the folder to the user that the server runs as.
func (s *PostgresServer) handOver() error {
	if os.Geteuid() != 0 {
		return nil
	}
	return filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, nobody, nobody))
	})
}
