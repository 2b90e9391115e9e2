// Package bench measures the built binaries on loopback. `make bench` runs it; docs/performance.md has the figures.
package bench
