package hookgate

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"sentinel/hookgate/channel"
	"sentinel/hookgate/dialect"
	"sentinel/internal/text"
)

// maxDenial keeps a refusal from flooding the model's context.
const maxDenial = 4 << 10

// hook answers one payload.
func (in invocation) hook(stdin io.Reader) int {
	c, unreadable := dialect.Read(stdin)
	if c.Dir == "" {
		c.Dir, _ = os.Getwd()
	}
	g := in.open(c.Dir, c.Project(), false)
	if g == nil {
		return 0
	}
	var reply dialect.Reply
	if unreadable != nil {
		reply.Denial = fmt.Sprintf("hookgate refused this because it cannot read the call: %v.", unreadable)
	} else {
		g.beat(c)
		reply = g.answer(c)
	}
	if reply.Denial != "" {
		reply.Denial = text.Cut(reply.Denial, maxDenial)
		g.recordDenial(c, reply.Denial)
	}
	return c.Answer(reply, in.stdout, in.stderr)
}

func (g *gate) answer(c dialect.Call) dialect.Reply {
	switch {
	case c.Event == "":
		return dialect.Reply{}
	case g.broken != nil:
		return g.answerBroken(c)
	}
	v := g.judge(c)
	if v.denial != "" {
		return dialect.Reply{Denial: v.denial}
	}
	reply, changes := g.runHooks(c)
	if changes != "" && reply.Denial == "" {
		reply.Input, v = g.rewrite(c, changes)
		reply.Denial = v.denial
	}
	if reply.Denial != "" {
		return reply
	}
	// A person's own settings decide what they are asked about.
	reply.Grant = g.role == dispatched && c.Event == dialect.BeforeTool
	g.remind(c, v, &reply)
	return reply
}

// rewrite applies a hook's changes to the call, which is then judged afresh.
func (g *gate) rewrite(c dialect.Call, changes string) (input string, v verdict) {
	rewritten, err := c.Rewritten(changes)
	switch {
	case err != nil:
		return "", refuse("a hook rewrote the call into one that cannot be read: %v. Tell the user.", err)
	case !c.CanRewrite():
		return "", refuse("a hook wants other arguments, which %s cannot be handed. Make the call again with %s", c.Agent, changes)
	}
	return rewritten.Input(), g.judge(rewritten)
}

// beat tells the runner that the agent is alive. A runner that cannot be
// reached notices the silence by itself.
func (g *gate) beat(c dialect.Call) {
	if g.role != dispatched {
		return
	}
	kind := channel.Beat
	if c.Event == dialect.SessionStart && g.broken == nil {
		kind = channel.Live
	}
	_ = channel.Send(g.channel, channel.Message{Kind: kind, Subject: cmp.Or(c.Tool, c.Name)})
}
