package forgetest

// queuing is a backend that has merge queues.
type queuing interface {
	enqueue(*fakeRequest) (commit string)
	dequeue(*fakeRequest)
	queuedCommit(*fakeRequest) string
}

func (m *MergeRequest) queue() (queuing, *fakeRequest) {
	m.forge.t.Helper()
	return offering[queuing](m.forge, "merge queue", m.forge.backend), m.request.(*fakeRequest)
}

// Enqueue puts the request at the end of its target's merge queue, whatever its status, and returns QueuedCommit.
// A push to the request, a new target and closing it take it out again.
func (m *MergeRequest) Enqueue() string {
	m.forge.t.Helper()
	queue, request := m.queue()
	return queue.enqueue(request)
}

// Dequeue takes the request out of the queue. The entries behind it get new commits, as all do when the target moves.
func (m *MergeRequest) Dequeue() {
	m.forge.t.Helper()
	queue, request := m.queue()
	queue.dequeue(request)
}

// QueuedCommit returns the commit that the queue has built for the request, or "" without one.
func (m *MergeRequest) QueuedCommit() string {
	m.forge.t.Helper()
	queue, request := m.queue()
	return queue.queuedCommit(request)
}
