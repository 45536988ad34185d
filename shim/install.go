package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// install puts the shim where the step's containers find it, and hands over to the helper that loads inputs.
func install(dir string, helper []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := copyFile(self, filepath.Join(dir, "shim"), 0o555); err != nil {
		return fmt.Errorf("cannot install the shim: %w", err)
	}
	if len(helper) == 0 {
		return nil
	}
	path, err := exec.LookPath(helper[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, helper, os.Environ())
}
