package rest

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func residentFileKiB(t *testing.T) (kib int) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		t.Fatal(err)
	}
	_, field, _ := strings.Cut(string(status), "RssFile:")
	if _, err := fmt.Sscan(field, &kib); err != nil {
		t.Fatal(err)
	}
	return kib
}

func TestFilesAreLetGoAndTheProgramStillRuns(t *testing.T) {
	before := residentFileKiB(t)
	unmapFiles()
	if after := residentFileKiB(t); after >= before {
		t.Errorf("%d KiB of files were resident before, and %d KiB after", before, after)
	}
}
