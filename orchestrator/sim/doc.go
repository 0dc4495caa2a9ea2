// Package sim holds only tests: a seeded, deterministic simulation of the real
// core and the real rules of claims, driven as the engine drives them, against
// models of GitHub and agents.
// It must know nothing of the engine's code, and uses no real clock.
//
//	go test ./orchestrator/sim -seeds 100000   # search further
//	go test ./orchestrator/sim -seed 42 -v     # replay one seed, step by step
package sim
