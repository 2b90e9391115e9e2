package audit

import "hash/maphash"

const (
	// With two transactions to an order, about one absent key in a million seems present.
	bitsPerOrder, probes = 64, 12
	// The filter stops growing at 32 MiB, which is four million orders; beyond that it misses more.
	minWords, maxWords = 1 << 10, 1 << 22
)

// keyFilter is a Bloom filter of transaction keys. Its seed differs from audit to audit, so a key
// that one mistakes for present is found by the next.
type keyFilter struct {
	seed  maphash.Seed
	words []uint64
}

func newKeyFilter(orders int64) *keyFilter {
	return &keyFilter{seed: maphash.MakeSeed(), words: make([]uint64, min(max(orders*bitsPerOrder/64, minWords), maxWords))}
}

func (f *keyFilter) add(key string) {
	for probe := range probes {
		word, bit := f.place(key, probe)
		*word |= bit
	}
}

func (f *keyFilter) has(key string) bool {
	for probe := range probes {
		if word, bit := f.place(key, probe); *word&bit == 0 {
			return false
		}
	}
	return true
}

func (f *keyFilter) place(key string, probe int) (word *uint64, bit uint64) {
	hash := maphash.Comparable(f.seed, struct {
		key   string
		probe int
	}{key, probe})
	return &f.words[hash/64%uint64(len(f.words))], 1 << (hash % 64)
}
