package resume

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/modelproxy"
	"sentinel/dispatch/verdict"
)

const (
	// gateGrace is for the gate's report to arrive. It was sent before the program
	// went on, if it was sent at all.
	gateGrace = 5 * time.Second
	// longestWait is the longest pause that the model API may ask for within a turn.
	longestWait = 2 * time.Minute
)

// leg is one process of a turn.
type leg struct {
	*conversation
	harness.Turn
	kill func()

	live bool
	// held are the model calls that wait for the gate to be live.
	held []chan<- struct{}
	// called is set once a model call has been let through.
	called, answered, done bool
	// waiting are messages for the next process.
	waiting []string
	// ending is set if this side ended the process.
	ending *harness.Result

	// failure is the last model call's, until one succeeds.
	failure  *modelproxy.Failure
	failures int

	id, problem string
	said        strings.Builder
}

func (l *leg) run(ctx context.Context, prompt string) (result harness.Result) {
	launch, err := l.program.Launch(Start{l.Setup, l.session, l.guide, prompt, l.hook})
	if err == nil {
		err = l.furnish(launch.Files)
	}
	if err != nil {
		return l.unstarted(err)
	}
	restore, err := l.withhold()
	defer func() {
		if err := restore(); err != nil {
			result = l.unstarted(err)
		}
	}()
	if err != nil {
		return l.unstarted(err)
	}
	running, kill := context.WithCancel(ctx)
	defer kill()
	l.kill = kill
	cmd := l.Command(running, slices.Concat(l.Argv, launch.Args)...)
	cmd.Env, cmd.Stdin = append(cmd.Env, launch.Env...), strings.NewReader(launch.Stdin)
	l.ForgetGate()
	stream, err := harness.StartStream(cmd, &quieter{to: l.Transcript, noise: l.program.Noise})
	if err != nil {
		return l.unstarted(err)
	}
	l.follow(stream, restore)
	l.show()
	l.collect()
	if l.answered {
		l.session = cmp.Or(l.id, l.session)
	}
	return l.outcome(ctx.Err() != nil, cmd.ProcessState.String(), cmp.Or(l.problem, stream.Complaint()))
}

func (l *leg) unstarted(err error) harness.Result {
	return harness.Faulted(verdict.Launch, fmt.Sprintf("start %s: %v", l.name(), err))
}

func (l *leg) follow(stream harness.Stream, restore func() error) {
	var gateLate <-chan time.Time
	for {
		select {
		case line, open := <-stream.Events:
			if !open {
				l.live = l.live || len(l.GateLive) > 0
				return
			}
			l.Beat()
			l.handle(l.program.Read(line))
		case <-l.GateLive:
			l.live = true
		case <-gateLate:
			if !l.live && len(l.GateLive) == 0 {
				l.end(harness.Faulted(verdict.Gate, harness.GateSilent))
			}
		case call := <-l.Calls:
			l.watch(call)
		case m := <-l.Messages:
			l.take(m)
		}
		// By now the program has read its settings, and run no tool.
		if restore != nil && (len(l.held) > 0 || l.id != "" && l.program.API == nil) {
			if err := restore(); err != nil {
				l.end(l.unstarted(err))
			}
			restore = nil
		}
		if gateLate == nil && (len(l.held) > 0 || l.answered) {
			gateLate = time.After(gateGrace)
		}
		if l.live && l.ending == nil {
			for _, admit := range l.held {
				close(admit)
				l.called = true
			}
			l.held = nil
		}
	}
}

// end stops the process. An empty result lets the turn go on in another.
func (l *leg) end(result harness.Result) {
	if l.ending == nil {
		l.ending = &result
		l.kill()
	}
}

func (l *leg) take(m harness.Message) {
	// A program that is still starting, or has finished, has no call to interrupt.
	if starting := !l.called && (!l.live || l.program.API != nil); m.Interrupt && (starting || l.done) {
		return
	}
	l.waiting = append(l.waiting, m.Text)
	if m.Interrupt {
		l.end(harness.Result{})
	}
}

func (l *leg) collect() {
	for len(l.Messages) > 0 {
		l.take(<-l.Messages)
	}
}

// between runs when no tool is at work, so that ending the process loses nothing.
func (l *leg) between() {
	l.collect()
	switch causes := l.gateFailures(); {
	case len(causes) >= harness.MaxGateFailures, len(causes) > 0 && !l.live:
		l.end(harness.GateBroken(causes[0]))
	case len(l.waiting) > 0 && (l.called || l.answered):
		l.end(harness.Result{})
	}
}

func (l *leg) watch(call harness.Call) {
	switch f := call.Failure; {
	case call.Admit != nil:
		l.held = append(l.held, call.Admit)
		l.between()
	case f == nil:
		l.answered, l.failure, l.failures = true, nil, 0
	default:
		l.failure = f
		l.failures++
		// The programs would go on for minutes, even with a refused key.
		if l.failures > l.Retries() || l.failures > 1 && f.Status == http.StatusUnauthorized || time.Until(f.RetryAt) > longestWait {
			l.end(harness.APIFailed(l.program.API, *f))
		}
	}
}
