package claude

import (
	"context"
	"time"

	"sentinel/dispatch/harness"
	"sentinel/dispatch/verdict"
)

const (
	// gateWait bounds the wait for the gate's first sign of life, beyond the time
	// that its hooks may take.
	gateWait = time.Minute
	// exitWait is how long a process that has been told to end may take to
	// report its cost and save its session.
	exitWait = 3 * time.Second
)

func (c *conversation) Take(ctx context.Context, turn harness.Turn) harness.Result {
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	cmd := c.Command(running, c.argv(turn.BudgetUSD)...)
	cmd.Env = append(cmd.Env, c.environ()...)
	c.ForgetGate()
	var output harness.Stream
	stdin, err := cmd.StdinPipe()
	if err == nil {
		output, err = harness.StartStream(cmd, turn.Transcript)
	}
	if err != nil {
		return harness.Faulted(verdict.Launch, "start claude: "+err.Error())
	}
	defer func() { c.resume = true }()

	s := &stream{conversation: c, Turn: turn, in: newInput(stdin)}
	defer s.in.close()
	var (
		gateLive <-chan struct{}
		inbox    = turn.Messages
		overdue  <-chan time.Time
		stop     = ctx.Done()
		gateLate = time.After(gateWait + c.Policy.HookTimeout())
	)
	for {
		select {
		case event, open := <-output.Events:
			if !open {
				return s.outcome(ctx.Err() != nil, cmd.ProcessState.String(), output.Complaint())
			}
			c.Beat()
			s.handle(event)
		case <-gateLive:
			s.prompted, gateLate = true, nil
			s.in.say(s.Prompt)
		case <-gateLate:
			s.abort(harness.Faulted(verdict.Gate, harness.GateSilent))
		case m := <-inbox:
			s.pass(m)
		case <-stop:
			stop, inbox, overdue = nil, nil, time.After(exitWait)
			s.stop()
		case <-overdue:
			kill()
		}
		gateLive = nil
		switch {
		case s.in.closed && overdue == nil:
			inbox, overdue = nil, time.After(s.patience())
		case !s.in.closed && s.hooked && !s.prompted:
			gateLive = c.GateLive
		}
	}
}

func (s *stream) pass(m harness.Message) {
	switch {
	case s.prompted:
		if m.Interrupt {
			s.in.control("interrupt")
		}
		s.in.say(m.Text)
	case !m.Interrupt: // before the prompt, there is no call to interrupt
		s.Prompt += "\n\n" + m.Text
	}
}

// patience is how long the process may live on once its input is closed. After
// a turn that ran to its end, the hooks of the session's end are still to come.
func (s *stream) patience() time.Duration {
	if s.stopped {
		return exitWait
	}
	return exitWait + s.Policy.HookTimeout()
}
