package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// The containers of one pod may run as different users, and a umask must not lock them out of what they share.
const (
	sharedDirMode  = 0o777
	sharedFileMode = 0o666
)

func makeSharedDir(path string) error {
	err := os.Mkdir(path, sharedDirMode)
	if errors.Is(err, fs.ErrNotExist) {
		if err := makeSharedDir(filepath.Dir(path)); err != nil {
			return err
		}
		err = os.Mkdir(path, sharedDirMode)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, sharedDirMode)
}

func createFile(path string, mode fs.FileMode) (*os.File, error) {
	// A container that is started anew finds its own read-only files.
	os.Remove(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	if err := file.Chmod(mode); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func writeFile(path string, content []byte, mode fs.FileMode) error {
	file, err := createFile(path, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// publishJSON writes by rename, so that a reader sees all of it or nothing.
func publishJSON(path string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := writeFile(path+".new", content, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func readJSON(path string, into any) bool {
	content, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(content, into) == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := createFile(to, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// copyTree copies a file or a folder, and files with their times. Links inside a folder stay links; sockets and
// devices are left out.
func copyTree(from, to string, modeOf func(relative string, info fs.FileInfo) fs.FileMode) error {
	root, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if err := makeSharedDir(filepath.Dir(to)); err != nil {
		return err
	}
	return filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if path == to {
			return filepath.SkipDir
		}
		relative, err := filepath.Rel(root, path)
		if err != nil {
			return err
		}
		return copyEntry(path, filepath.Join(to, relative), info, modeOf(relative, info))
	})
}

func copyEntry(from, to string, info fs.FileInfo, permissions fs.FileMode) error {
	mode := info.Mode()
	switch {
	case mode.IsDir():
		if err := os.Mkdir(to, 0o700); err != nil {
			return err
		}
		return os.Chmod(to, permissions|0o700)
	case mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case mode.IsRegular():
		return errors.Join(copyFile(from, to, permissions), os.Chtimes(to, info.ModTime(), info.ModTime()))
	}
	return nil
}
