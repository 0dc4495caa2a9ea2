package fleet

import (
	"context"
	"fmt"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"
)

// channel is one run's workflow, as a place to leave word and to read it.
type channel struct {
	service
	workflow string
}

func send[T report | message | piece](ctx context.Context, c channel, signal string, value T) error {
	return persist(ctx, func() error { return c.SignalWorkflow(ctx, c.workflow, "", signal, value) })
}

// follow passes handle each event once, from the first and as it happens, until
// handle returns false or the workflow has ended.
func (c channel) follow(ctx context.Context, handle func(*history.HistoryEvent) bool) error {
	var seen int64
	return persist(ctx, func() error {
		for events := c.GetWorkflowHistory(ctx, c.workflow, "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			if err != nil {
				return err
			}
			if event.GetEventId() > seen {
				if seen = event.GetEventId(); !handle(event) {
					break
				}
			}
		}
		return nil
	})
}

// onSignal calls handle if event is the named signal.
func onSignal[T report | message | piece](event *history.HistoryEvent, signal string, handle func(T) error) error {
	signalled := event.GetWorkflowExecutionSignaledEventAttributes()
	if signalled.GetSignalName() != signal {
		return nil
	}
	value, err := decode[T](signalled.GetInput())
	if err != nil {
		return err
	}
	return handle(value)
}

func decode[T any](payloads *common.Payloads) (value T, err error) {
	if err := converter.GetDefaultDataConverter().FromPayloads(payloads, &value); err != nil {
		return value, fmt.Errorf("%w; run the same version of sentinel-fleet on the daemon and the workers", err)
	}
	return value, nil
}
