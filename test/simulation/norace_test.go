//go:build !race

package simulation

const defaultSeeds = usualSeeds
