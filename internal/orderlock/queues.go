package orderlock

import "sync"

// queues lines up this process's waiters for each order, first come first
// served. An order that nobody holds takes no memory.
type queues struct {
	mu      sync.Mutex
	byOrder map[string]*queue
}

type queue struct {
	turn    chan struct{} // Full while someone has the turn.
	members int
}

// enter waits for the order's turn until giveUp is closed. A free turn is taken even then.
func (qs *queues) enter(orderID string, giveUp <-chan struct{}) (leave func(), ok bool) {
	q := qs.join(orderID)
	select {
	case q.turn <- struct{}{}:
	default:
		select {
		case q.turn <- struct{}{}:
		case <-giveUp:
			qs.part(orderID, q)
			return nil, false
		}
	}
	return func() {
		<-q.turn
		qs.part(orderID, q)
	}, true
}

func (qs *queues) join(orderID string) *queue {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if qs.byOrder == nil {
		qs.byOrder = map[string]*queue{}
	}
	q := qs.byOrder[orderID]
	if q == nil {
		q = &queue{turn: make(chan struct{}, 1)}
		qs.byOrder[orderID] = q
	}
	q.members++
	return q
}

func (qs *queues) part(orderID string, q *queue) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q.members--; q.members == 0 {
		delete(qs.byOrder, orderID)
	}
}
