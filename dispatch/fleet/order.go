package fleet

import (
	"encoding/json"
	"errors"
	"fmt"

	"sentinel/dispatch"
	"sentinel/internal/config"
	"sentinel/internal/redact"
)

// order is a job as it travels. Temporal stores it, so it holds no secret, and
// nothing that is true of the daemon's machine only.
type order struct {
	Job   dispatch.Job `json:"job"`
	Speed int          `json:"speed"`
	// Needs are the commits that the worker must fetch from Job.Origin.
	Needs []string `json:"needs,omitempty"`
	// CarriedBytes is the size of the pack of commits that the origin lacks. It
	// follows the order in pieces.
	CarriedBytes int64 `json:"carried_bytes,omitempty"`
}

// govern returns machine with the settings that the daemon decides for every worker.
func govern(machine, daemon config.Config) config.Config {
	machine.Commands, machine.Verifying, machine.Watchdog = daemon.Commands, daemon.Verifying, daemon.Watchdog
	machine.Sentinel.Prices = daemon.Sentinel.Prices
	return machine
}

// portable leaves out of a job all that may not travel.
func portable(job dispatch.Job, secrets *redact.Redactor) dispatch.Job {
	job.Prompt, job.Config = secrets.String(job.Prompt), govern(config.Config{}, job.Config)
	job.Mirror, job.Policy.Servers = "", nil
	return job
}

// check refuses an order that Temporal must not, or could not, store.
func (o order) check(secrets *redact.Redactor) error {
	data, err := json.Marshal(o)
	switch {
	case err != nil:
		return err
	case secrets.Holds(data):
		return errors.New("a command or hook in the settings spells out one of the daemon's secrets, which Temporal would store; have it read a variable from sandbox.env")
	case len(data) > maxOrderBytes:
		return fmt.Errorf("the prompt and the hooks come to %d KB, and a fleet takes %d; shorten the playbook or the hooks", len(data)>>10, maxOrderBytes>>10)
	}
	return nil
}

// localJob completes the job with a worker's own settings and MCP servers.
func (o order) localJob(machine config.Config, mirror string) (job dispatch.Job, warnings []string, err error) {
	job = o.Job
	job.Mirror, job.Config = mirror, govern(machine, job.Config)
	job.Policy.Servers, warnings, err = job.Policy.Admitted.Servers(machine.Root)
	return job, warnings, err
}
