package fleet

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"sentinel/internal/config"
	"sentinel/internal/environ"
	"sentinel/internal/timer"
)

const (
	apiKeyVariable = "TEMPORAL_API_KEY"
	// askLimit bounds a call that somebody is waiting for.
	askLimit = 5 * time.Second
	// retryPause is between calls that fail, and between attempts to connect.
	retryPause = time.Second
)

// service is a connection to Temporal. It is made on first use, and again
// whenever it breaks.
type service struct {
	client.Client
	config.Fleet
}

func apiKey(env []string) string { return strings.TrimSpace(environ.Parse(env)[apiKeyVariable]) }

func connect(cfg config.Fleet, env []string, identity string, logger *slog.Logger) (service, error) {
	o := client.Options{HostPort: cfg.Address, Namespace: cfg.Namespace, Identity: identity, Logger: log.NewStructuredLogger(logger)}
	// The SDK's own pauses grow past a short lease.
	pauses := backoff.DefaultConfig
	pauses.BaseDelay, pauses.MaxDelay = retryPause/4, retryPause
	o.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{Backoff: pauses, MinConnectTimeout: 4 * askLimit})}
	key := apiKey(env)
	if key != "" {
		o.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	var err error
	if cfg.TLS || key != "" {
		if o.ConnectionOptions.TLS, err = tlsConfig(cfg); err != nil {
			return service{}, err
		}
	}
	c, err := client.NewLazyClient(o)
	return service{Client: c, Fleet: cfg}, err
}

func tlsConfig(cfg config.Fleet) (*tls.Config, error) {
	c := &tls.Config{ServerName: cfg.ServerName, MinVersion: tls.VersionTLS12}
	if cfg.CAFile != "" {
		pem, err := os.ReadFile(cfg.CAFile)
		if err != nil {
			return nil, fmt.Errorf("sentinel.fleet.ca_file: %w", err)
		}
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("sentinel.fleet.ca_file: %s holds no certificate; it must be in PEM form", cfg.CAFile)
		}
	}
	if cfg.CertFile != "" {
		// The files are read at each handshake, so a renewed pair needs no restart.
		c.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(cfg.CertFile, cfg.KeyFile)
			return &pair, err
		}
		if _, err := c.GetClientCertificate(nil); err != nil {
			return nil, fmt.Errorf("sentinel.fleet.cert_file and key_file: %w", err)
		}
	}
	return c, nil
}

// pollers returns the workers that have lately asked for a run. Its error stays
// the same for as long as its cause does, since each new one is an event.
func (s service) pollers(ctx context.Context) ([]*taskqueue.PollerInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	queue, err := s.DescribeTaskQueue(ctx, s.TaskQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	switch {
	case err == nil:
		return queue.GetPollers(), nil
	case is[*serviceerror.NamespaceNotFound](err):
		return nil, fmt.Errorf("the Temporal service at %s has no namespace %q; create it, or correct sentinel.fleet.namespace", s.Address, s.Namespace)
	case is[*serviceerror.PermissionDenied](err), strings.Contains(err.Error(), "Unauthenticated"):
		return nil, fmt.Errorf("the Temporal service at %s refuses these credentials; check %s and sentinel.fleet.cert_file", s.Address, apiKeyVariable)
	}
	cause := "check that it is up, and sentinel.fleet.address and tls"
	if _, handshake, ok := strings.Cut(err.Error(), "tls: "); ok {
		cause = "tls: " + strings.TrimRight(handshake, `"`)
	}
	return nil, fmt.Errorf("the Temporal service at %s cannot be reached; %s", s.Address, cause)
}

// persist repeats a call until it succeeds, ctx ends, or it never can succeed.
func persist(ctx context.Context, call func() error) error {
	for {
		err := call()
		if err == nil || gone(err) || is[*serviceerror.InvalidArgument](err) {
			return err
		}
		if timer.Sleep(ctx, retryPause) != nil {
			return context.Cause(ctx)
		}
	}
}

// gone reports whether a workflow or activity has ended, or never was.
func gone(err error) bool { return is[*serviceerror.NotFound](err) }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
