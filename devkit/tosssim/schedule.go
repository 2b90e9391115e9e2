package tosssim

import (
	"container/heap"
	"time"
)

// schedule hands out values as they fall due; those due together, in the order they were added.
type schedule[T any] struct {
	entries scheduleHeap[T]
	added   int64
}

type scheduled[T any] struct {
	at, sequence int64
	value        T
}

func (s *schedule[T]) add(at time.Time, value T) {
	s.added++
	heap.Push(&s.entries, scheduled[T]{at.UnixNano(), s.added, value})
}

func (s *schedule[T]) popDue(now time.Time) (value T, at time.Time, ok bool) {
	if len(s.entries) == 0 || s.entries[0].at > now.UnixNano() {
		return value, at, false
	}
	first := s.entries[0]
	heap.Pop(&s.entries)
	return first.value, time.Unix(0, first.at).In(korea), true
}

type scheduleHeap[T any] []scheduled[T]

func (h *scheduleHeap[T]) Len() int      { return len(*h) }
func (h *scheduleHeap[T]) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *scheduleHeap[T]) Less(i, j int) bool {
	a, b := &(*h)[i], &(*h)[j]
	return a.at < b.at || a.at == b.at && a.sequence < b.sequence
}

func (h *scheduleHeap[T]) Push(entry any) {
	*h = append(*h, entry.(scheduled[T]))
}

func (h *scheduleHeap[T]) Pop() any {
	last := len(*h) - 1
	(*h)[last] = scheduled[T]{}
	*h = (*h)[:last]
	return nil
}
