// Package event stores one event for each change to an order, and serves them as a feed.
package event
