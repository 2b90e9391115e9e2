// Package ops tests what an operator relies on: start-up, shutdown, telemetry and the trust between services.
package ops
