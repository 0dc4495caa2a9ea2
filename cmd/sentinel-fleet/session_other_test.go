//go:build !linux

package main_test

import "syscall"

var ownSession *syscall.SysProcAttr
