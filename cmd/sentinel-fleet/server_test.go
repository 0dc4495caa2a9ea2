package main_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"sentinel/internal/testenv"
)

// server is a real Temporal service on loopback, whose data outlives a kill.
type server struct {
	t       testing.TB
	program string
	dir     string
	port    int
	cmd     *exec.Cmd
	client  client.Client
}

// newServer chooses a port, and starts nothing.
func newServer(t testing.TB) *server {
	s := &server{t: t, program: filepath.Join(testenv.Root(), ".tools", "temporal", "bin", "temporal"), dir: t.TempDir(), port: freePort()}
	if _, err := os.Stat(s.program); err != nil {
		const why = "the Temporal server is missing; make test installs it where micromamba is on PATH"
		if os.Getenv("CI") != "" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	t.Cleanup(s.kill)
	return s
}

// freePort returns one below the range that the kernel hands out, so that no
// other test is given it while the server is down.
func freePort() int {
	const first, count = 20000, 10000
	for {
		port := first + (os.Getpid()*8+int(portsTried.Add(1)))%count
		if free, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			free.Close()
			return port
		}
	}
}

var portsTried atomic.Int32

func (s *server) address() string { return "127.0.0.1:" + strconv.Itoa(s.port) }

// start tries again when the server gives up starting, as it does on a busy machine.
func (s *server) start() *server {
	s.t.Helper()
	var said bytes.Buffer
	for range 5 {
		s.cmd = exec.Command(s.program, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", strconv.Itoa(s.port),
			"--db-filename", filepath.Join(s.dir, "temporal.db"), "--sqlite-pragma", "journal_mode=wal", "--sqlite-pragma", "synchronous=off",
			// Each partition of each test's task queue would take its own turns at SQLite.
			"--dynamic-config-value", "matching.numTaskqueueReadPartitions=1", "--dynamic-config-value", "matching.numTaskqueueWritePartitions=1")
		s.cmd.Env, s.cmd.Stderr, s.cmd.SysProcAttr = []string{"HOME=" + s.dir, "GOGC=400"}, &said, ownSession
		banner := must(s.cmd.StdoutPipe())
		if err := s.cmd.Start(); err != nil {
			s.t.Fatal(err)
		}
		for lines := bufio.NewScanner(banner); lines.Scan(); {
			if strings.Contains(lines.Text(), ":"+strconv.Itoa(s.port)) {
				s.client = must(client.NewLazyClient(client.Options{HostPort: s.address(), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}))
				return s
			}
		}
		s.kill()
	}
	s.t.Fatalf("the server did not start:\n%s", &said)
	return nil
}

func (s *server) kill() {
	if s.client != nil {
		s.client.Close()
	}
	if s.cmd != nil {
		_ = s.cmd.Process.Kill() // it may have ended already
		_ = s.cmd.Wait()
	}
	s.cmd, s.client = nil, nil
}

// history returns a workflow's events as the server stores them, and what its
// reports hold.
func (s *server) history(workflow string) (stored []byte) {
	for events := s.client.GetWorkflowHistory(context.Background(), workflow, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event := must(events.Next())
		stored = append(stored, must(event.Marshal())...)
		for _, payload := range event.GetWorkflowExecutionSignaledEventAttributes().GetInput().GetPayloads() {
			stored = append(stored, must(base64.StdEncoding.DecodeString(gjson.GetBytes(payload.GetData(), "log.data").Str))...)
		}
	}
	return stored
}

func (s *server) ended(workflow string) bool {
	run, err := s.client.DescribeWorkflow(context.Background(), workflow, "")
	return err == nil && run.Status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
