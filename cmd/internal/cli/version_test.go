package cli

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestVersionNamesTheCommitOnlyIfKnown(t *testing.T) {
	stamped := &debug.BuildInfo{
		Main:     debug.Module{Version: "v1.2.0"},
		Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}},
	}
	for info, want := range map[*debug.BuildInfo]string{
		stamped: "v1.2.0 (commit 0123456789ab, go", {Main: debug.Module{Version: "(devel)"}}: "devel (go",
	} {
		if got := buildOf(info).String(); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
