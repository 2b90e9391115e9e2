// Package storagetest tests the conditional updates and unique keys of the order service's storage
// packages, each by itself and with no lock. They share one package so that they share one PostgreSQL.
package storagetest
