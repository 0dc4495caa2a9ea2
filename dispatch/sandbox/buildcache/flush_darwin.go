package buildcache

import "syscall"

func flush(string) error { return syscall.Sync() }
