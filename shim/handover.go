package main

// Artifacts pass between the step's container and the helper's. Unless the pod names a user, the two run as their
// images' users, and neither need be root.

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const (
	anyoneReads    = 0o444
	anyoneEnters   = 0o111
	accessRead     = 4
	helperName     = "wait"
	modesExtension = ".modes"
)

func ownerOf(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

func readableMode(info fs.FileInfo) fs.FileMode {
	if info.IsDir() {
		return info.Mode().Perm() | anyoneReads | anyoneEnters
	}
	return info.Mode().Perm() | anyoneReads
}

// isPublic says whether any user can reach and read all that is at the path.
func isPublic(path string) bool {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	for folder := filepath.Dir(root); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
	}
	return filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && (readableMode(info)^info.Mode().Perm())&0o007 != 0 {
			return fs.ErrPermission
		}
		return err
	}) == nil
}

func (c *Container) isHelpersUser() bool {
	await(c.relay.ending, func() bool { return c.board.hasJoined(helperName) })
	info, err := os.Stat(c.board.file(helperName, "lock"))
	return err == nil && ownerOf(info) == os.Geteuid()
}

// handOver makes a copy that the helper can read, and lists beside it the modes that had to be widened for that.
func (c *Container) handOver(output Copy) error {
	if output.OnVolume && (isPublic(output.From) || c.isHelpersUser()) {
		return nil
	}
	// By relative path, in hexadecimal since a name need not be UTF-8.
	modes := map[string]fs.FileMode{}
	err := copyTree(output.From, output.To, func(relative string, info fs.FileInfo) fs.FileMode {
		if readableMode(info) != info.Mode().Perm() {
			modes[hex.EncodeToString([]byte(relative))] = info.Mode().Perm()
		}
		return readableMode(info)
	})
	if err != nil {
		return err
	}
	return publishJSON(filepath.Dir(output.To)+modesExtension, modes)
}

// takeInputs makes the inputs this user's own, where it may.
func (c *Container) takeInputs() {
	for _, path := range c.Inputs {
		installed, err := os.Stat(filepath.Join(c.Dir, "shim"))
		if err == nil && ownerOf(installed) != os.Geteuid() && !adopt(path, ownerOf(installed)) {
			warn("this user cannot read all of the input at %s: give the artifact a mode, or the pod a runAsUser", path)
		}
	}
}

// adopt takes over the files of that owner, which git and ssh would not trust. It says whether all can be read.
func adopt(root string, owner int) bool {
	isReadable := true
	filepath.Walk(root, func(path string, info fs.FileInfo, _ error) error {
		if info != nil && ownerOf(info) == owner && os.Lchown(path, os.Geteuid(), os.Getegid()) != nil {
			isReadable = isReadable && !errors.Is(syscall.Access(path, accessRead), fs.ErrPermission)
		}
		return nil
	})
	return isReadable
}
