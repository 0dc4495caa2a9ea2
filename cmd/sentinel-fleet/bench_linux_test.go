package main_test

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// BenchmarkLiveRuns measures what a live run costs the server, its worker and
// the daemon, for an agent that is silent and one that prints a line a second.
func BenchmarkLiveRuns(b *testing.B) {
	const runs, window = 20, 20 * time.Second
	temporal := newServer(b).start()
	for name, line := range map[string]string{"silent": ":", "talking": "printf '%0200d\\n' 0"} {
		b.Run(name, func(b *testing.B) {
			s := newBench(b, temporal, 1, runs)
			s.Agent(`until [ -e "$SHARED/go" ]; do ` + line + `; sleep 1; done; fix`)
			processes := map[string]int{"server": temporal.cmd.Process.Pid, "worker": s.workers[0].process.Pid, "daemon": os.Getpid()}
			used := func() map[string]time.Duration {
				spent := map[string]time.Duration{}
				for name, pid := range processes {
					spent[name] = -processorTime(pid)
				}
				time.Sleep(window)
				for name, pid := range processes {
					spent[name] += processorTime(pid)
				}
				return spent
			}
			idle, empty := used(), heap()
			var all sync.WaitGroup
			for n := range runs {
				all.Go(func() { s.run(s.fleet, 1) })
				s.AwaitRuns(n + 1)
			}
			time.Sleep(3 * time.Second)
			for name, spent := range used() {
				b.ReportMetric(1000*(spent-idle[name]).Seconds()/window.Seconds()/runs, name+"-millicores/run")
			}
			b.ReportMetric(float64(heap()-empty)/1024/runs, "daemon-KiB/run")
			s.Release("go")
			all.Wait()
		})
	}
}

func processorTime(pid int) time.Duration {
	stat := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))))
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	return time.Duration(must(strconv.Atoi(fields[11]))+must(strconv.Atoi(fields[12]))) * 10 * time.Millisecond
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}
