package testenv

import "syscall"

// dieWithParent covers a test process that panics, times out or is killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
