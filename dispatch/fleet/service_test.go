package fleet

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"sentinel/dispatch"
	"sentinel/internal/config"
)

// guarded stands in for a service that checks keys, which the development server cannot.
type guarded struct {
	workflowservice.UnimplementedWorkflowServiceServer
}

func (guarded) DescribeTaskQueue(ctx context.Context, _ *workflowservice.DescribeTaskQueueRequest) (*workflowservice.DescribeTaskQueueResponse, error) {
	if !slices.Contains(metadata.ValueFromIncomingContext(ctx, "authorization"), "Bearer right-key") {
		return nil, status.Error(codes.Unauthenticated, "no")
	}
	return &workflowservice.DescribeTaskQueueResponse{Pollers: []*taskqueue.PollerInfo{{LastAccessTime: timestamppb.Now()}}}, nil
}

func serveGuarded(t *testing.T) config.Fleet {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	pair, dir := donor.TLS.Certificates[0], t.TempDir()
	save := func(kind string, der []byte) string {
		check(os.WriteFile(filepath.Join(dir, kind), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return filepath.Join(dir, kind)
	}
	certificate, key := save("CERTIFICATE", pair.Certificate[0]), save("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey)))
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert})))
	workflowservice.RegisterWorkflowServiceServer(server, guarded{})
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return config.Fleet{Address: listener.Addr().String(), Namespace: "default", TaskQueue: "q", TLS: true, CAFile: certificate, CertFile: certificate, KeyFile: key}
}

func TestCredentials(t *testing.T) {
	good := serveGuarded(t)
	for name, c := range map[string]struct {
		key    string
		change func(*config.Fleet)
		says   string
	}{
		"right":                {"right-key\n", func(*config.Fleet) {}, ""},
		"a key turns TLS on":   {"right-key", func(f *config.Fleet) { f.TLS = false }, ""},
		"wrong key":            {"wrong-key", func(*config.Fleet) {}, "refuses these credentials"},
		"another server":       {"right-key", func(f *config.Fleet) { f.ServerName = "other.invalid" }, "not other.invalid"},
		"unknown authority":    {"right-key", func(f *config.Fleet) { f.CAFile = "" }, "failed to verify certificate"},
		"no certificate in CA": {"right-key", func(f *config.Fleet) { f.CAFile = f.KeyFile }, "holds no certificate"},
		"no key in key file":   {"right-key", func(f *config.Fleet) { f.KeyFile = f.CertFile }, "cert_file and key_file"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := config.Config{Sentinel: config.Sentinel{Fleet: good}}
			c.change(&cfg.Sentinel.Fleet)
			e, err := NewExecutor(cfg, dispatch.Options{StateDir: t.TempDir(), Environ: []string{apiKeyVariable + "=" + c.key}})
			if err == nil {
				defer e.Close()
				err = firstAnswer(t, e)
			}
			if (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
				t.Errorf("want %q, got %v", c.says, err)
			}
		})
	}
}

// firstAnswer asks as a daemon does, which is until the service has been heard.
// On a busy machine the handshake outlasts one call's limit.
func firstAnswer(t *testing.T, e dispatch.Executor) error {
	for began := time.Now(); ; {
		err := e.Ready(t.Context())
		if err == nil || !strings.Contains(err.Error(), "check that it is up") || time.Since(began) > 2*time.Minute {
			return err
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
