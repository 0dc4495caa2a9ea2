// Package cpitd finds copied code in a change, with the program of that name,
// and installs a pinned copy of it on first need. It knows nothing of grades.
package cpitd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinel/dispatch/process"
	"sentinel/internal/text"
)

const (
	timeLimit      = 5 * time.Minute
	maxReportBytes = 16 << 20
	maxFindings    = 10
	maxPlaces      = 5
	// maxFiles keeps the command line within every system's limit.
	maxFiles = 500
)

// Options say where the program comes from.
type Options struct {
	// ToolsDir is sentinel's own folder for programs.
	ToolsDir string
	// Install allows installing it there when it is not on the PATH.
	Install bool
	// Env is the environment of the program and its installer.
	Env []string
}

// Check returns a sentence for each piece of code that is repeated in or among
// files, which are paths from dir. An error means that the check did not run.
// The program only reads the files, and runs none of them.
func Check(ctx context.Context, o Options, dir string, files []string) ([]string, error) {
	var paths []string
	for _, file := range files {
		path := filepath.Join(dir, file)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && filepath.IsLocal(file) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	if len(paths) > maxFiles {
		return nil, fmt.Errorf("the change has %d files, and cpitd is given at most %d", len(paths), maxFiles)
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	program, err := locate(ctx, o)
	if err != nil {
		return nil, err
	}
	report, complaints := process.NewOutput(maxReportBytes, 0), process.NewOutput(0, 400)
	cmd := o.command(ctx, slices.Concat([]string{program, "--format", "json"}, paths)...)
	cmd.Stdout, cmd.Stderr = report, complaints
	err = cmd.Run()
	var exit *exec.ExitError
	// Exit code 1 means that it found clones, or that Python failed.
	if err == nil || errors.As(err, &exit) && exit.ExitCode() == 1 {
		var findings []string
		if findings, err = read(report.String(), dir); err == nil {
			return findings, nil
		}
	}
	return nil, fmt.Errorf("cpitd failed: %w: %s", err, text.Line(complaints.String()))
}

// command runs outside the repository, so that no setting or module of the
// change can steer Python.
func (o Options) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := process.Command(ctx, argv...)
	cmd.Dir, cmd.Env = "/", append([]string{}, o.Env...)
	return cmd
}

func read(output, dir string) ([]string, error) {
	var report struct {
		Clones []struct {
			Lines     int `json:"line_count"`
			Locations []struct {
				File  string
				Lines [2]int
			}
		} `json:"clone_reports"`
	}
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		return nil, fmt.Errorf("its report is not JSON: %w", err)
	}
	var findings []string
	for _, clone := range report.Clones[:min(len(report.Clones), maxFindings)] {
		var places []string
		for _, at := range clone.Locations[:min(len(clone.Locations), maxPlaces)] {
			places = append(places, fmt.Sprintf("%s:%d-%d", text.Line(strings.TrimPrefix(at.File, filepath.Clean(dir)+"/")), at.Lines[0], at.Lines[1]))
		}
		findings = append(findings, fmt.Sprintf("%d lines are repeated: %s.", clone.Lines, strings.Join(places, ", ")))
	}
	if more := len(report.Clones) - maxFindings; more > 0 {
		findings = append(findings, fmt.Sprintf("cpitd found %d more clones.", more))
	}
	return findings, nil
}
