package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"sentinel/ledger"
)

func TestALimitOnMemoryIsNoDamage(t *testing.T) {
	var pages uint64
	var limit syscall.Rlimit
	size, err := os.ReadFile("/proc/self/statm")
	_, unread := fmt.Sscan(string(size), &pages)
	if err := errors.Join(err, unread, syscall.Getrlimit(syscall.RLIMIT_AS, &limit)); err != nil {
		t.Fatal(err)
	}
	// This leaves room for the test, but not for the file's map.
	tight := syscall.Rlimit{Cur: pages*uint64(os.Getpagesize()) + 900<<20, Max: limit.Max}
	if err := syscall.Setrlimit(syscall.RLIMIT_AS, &tight); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_AS, &limit) }()
	_, err = ledger.Open(filepath.Join(t.TempDir(), "ledger.db"), time.Second)
	if _, damaged := errors.AsType[*ledger.Damage](err); damaged || !errors.Is(err, syscall.ENOMEM) {
		t.Errorf("got %v", err)
	}
}
