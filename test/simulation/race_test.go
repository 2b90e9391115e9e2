//go:build race

package simulation

// The race detector slows SQLite twentyfold, and has little to find where one task runs at a time.
const defaultSeeds = 15
