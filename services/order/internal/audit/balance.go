package audit

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
)

// Books with a million accounts have 15 to a bucket, so one pass tracks some 60,000 at most.
const buckets, bucketsPerPass = 1 << 16, 1 << 12

// balance is the two sides of an account.
type balance struct{ stored, accounted int64 }

// unbalanced visits the accounts whose sides differ, without holding every account in memory.
// read posts every entry of the books, and has to post the same each time that it is called.
//
// Each entry is weighted by its account's hash and added to one of a fixed number of sums, where
// the entries of a balanced account cancel out. Sound books are read once; they are read again only to
// name the accounts behind the sums that are left over.
func unbalanced(read func(post func(account, balance)) error, visit func(account, balance) error) error {
	seed, sums := maphash.MakeSeed(), make([]uint64, buckets)
	err := read(func(a account, entry balance) {
		hash := maphash.Comparable(seed, a)
		// An odd weight cannot turn a difference into zero.
		sums[hash>>32%buckets] += (hash | 1) * uint64(entry.stored-entry.accounted)
	})
	for err == nil {
		wrong := map[uint64]bool{}
		for bucket := uint64(0); bucket < buckets && len(wrong) < bucketsPerPass; bucket++ {
			if sums[bucket] != 0 {
				wrong[bucket], sums[bucket] = true, 0
			}
		}
		if len(wrong) == 0 {
			break
		}
		tracked := map[account]balance{}
		err = read(func(a account, entry balance) {
			if wrong[maphash.Comparable(seed, a)>>32%buckets] {
				tracked[a] = balance{tracked[a].stored + entry.stored, tracked[a].accounted + entry.accounted}
			}
		})
		for _, a := range slices.SortedFunc(maps.Keys(tracked), compareAccounts) {
			if b := tracked[a]; err == nil && b.stored != b.accounted {
				err = visit(a, b)
			}
		}
	}
	return err
}

func compareAccounts(a, b account) int {
	return cmp.Or(slices.Compare(a.key[:], b.key[:]), cmp.Compare(a.counter.what, b.counter.what))
}
