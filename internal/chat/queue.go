package chat

import "sync"

// answersQueued is how many bytes of answers may wait before a connection's requests do.
const answersQueued = 64 << 10

// A queue holds what a connection has yet to be sent, as chunks of whole lines that it may share
// with others. Nobody but the connection's own reader ever waits for it.
type queue struct {
	// filled wakes the writer, and rouse starts it if there is none.
	filled chan struct{}
	rouse  func()

	mu      sync.Mutex
	emptied sync.Cond
	chunks  [][]byte
	// A client controls how fast answers come, so only live bytes count towards being slow.
	answerBytes, liveBytes int
	closed                 bool
}

func newQueue(rouse func()) *queue {
	q := &queue{filled: make(chan struct{}, 1), rouse: rouse}
	q.emptied.L = &q.mu
	return q
}

// pushLive reports false if more than limit bytes are waiting already.
func (q *queue) pushLive(chunk []byte, limit int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.liveBytes > limit {
		return false
	}
	q.push(chunk, &q.liveBytes)
	return true
}

// behind returns the live bytes that are waiting.
func (q *queue) behind() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.liveBytes
}

func (q *queue) pushAnswer(chunk []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.push(chunk, &q.answerBytes)
}

func (q *queue) push(chunk []byte, count *int) {
	if q.closed {
		return
	}
	*count += len(chunk)
	if q.chunks = append(q.chunks, chunk); len(q.chunks) == 1 {
		q.filled <- struct{}{}
		q.rouse()
	}
}

// awaitRoom waits until the client has read most of its answers, and reports whether it can be
// sent more.
func (q *queue) awaitRoom() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.answerBytes > answersQueued && !q.closed {
		q.emptied.Wait()
	}
	return !q.closed
}

// close makes farewell the last chunk, after what is waiting or in place of it. It reports false
// if the queue was closed already.
func (q *queue) close(farewell []byte, discard bool) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false
	}
	q.push(farewell, &q.answerBytes)
	if q.closed = true; discard {
		q.chunks = [][]byte{farewell}
	}
	q.emptied.Broadcast()
	return true
}

// take must follow a receive from filled. It swaps the waiting chunks for spare, which is empty.
func (q *queue) take(spare [][]byte) (chunks [][]byte, last bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	chunks, q.chunks = q.chunks, spare
	q.answerBytes, q.liveBytes = 0, 0
	q.emptied.Broadcast()
	return chunks, q.closed
}
