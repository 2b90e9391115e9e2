//go:build !linux

package testenv

import "syscall"

// dieWithParent needs Linux. Elsewhere children are stopped only by test cleanup.
func dieWithParent(*syscall.SysProcAttr) {}
