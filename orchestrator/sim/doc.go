// Package sim holds only tests: a seeded, deterministic simulation of the real
// core, driven as the engine drives it, against models of GitHub, claims and
// agents. It must know nothing of the engine's code, and uses no real clock.
//
//	go test ./orchestrator/sim -seeds 100000   # search further
//	go test ./orchestrator/sim -seed 42 -v     # replay one seed, step by step
package sim
