package sandbox

import (
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"sentinel/internal/config"
)

// BenchmarkLaunch times a run's first command with this machine's toolchains, from
// New until the command speaks. Each round also times the floor, the same command
// started directly; the figures are medians.
func BenchmarkLaunch(b *testing.B) {
	for _, name := range []string{"cold", "warm", "none"} {
		b.Run(name, func(b *testing.B) {
			m := newMachine(b)
			m.options.Env = Environ(config.Sandbox{}, os.Environ())
			switch name {
			case "none":
				m.options.Config.Command = config.NoSandbox
			case "warm":
				s := m.open()
				s.run(Base, `mkdir "$GOCACHE"`)
				must(b, s.Close())
			}
			var floors, launches []float64
			for b.Loop() {
				floors = append(floors, untilOutput(b, func() *exec.Cmd { return exec.Command("/bin/echo") }))
				launches = append(launches, untilOutput(b, func() *exec.Cmd { return m.open().Command(b.Context(), Agent, m.work, "/bin/echo") }))
			}
			slices.Sort(floors)
			slices.Sort(launches)
			floor, launch := floors[len(floors)/2], launches[len(launches)/2]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(launch-floor, "added-ms")
			b.ReportMetric(launch/floor, "x-floor")
		})
	}
}

func untilOutput(b *testing.B, prepare func() *exec.Cmd) (milliseconds float64) {
	began := time.Now()
	cmd := prepare()
	out, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	_, err = out.Read(make([]byte, 1))
	took := time.Since(began)
	must(b, err)
	must(b, cmd.Wait())
	return took.Seconds() * 1000
}
