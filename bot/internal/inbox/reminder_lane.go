package inbox

import (
	"context"
	"time"

	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/store"
)

// reminderSpec asks for a subject's status to be set again at a time when no event may come.
type reminderSpec struct {
	Subject request.Subject
	Due     time.Time
}

// Remind has the subject's status set again after a wait, in place of any earlier reminder.
func (w stateWriter) Remind(ctx context.Context, wait time.Duration) error {
	s := w.state.Subject
	work := store.Work{Lane: ReminderLaneName, Subject: s.Key(), Repository: s.Repository.Key()}
	return w.inbox.scheduleNow(ctx, work, reminderSpec{Subject: s, Due: time.Now().Add(wait)})
}

// RunReminder is the reminder lane.
func (in *Inbox) RunReminder(ctx context.Context, work store.Work) error {
	spec, err := specOf[reminderSpec](work)
	if err != nil {
		return err
	}
	if wait := time.Until(spec.Due); wait > 0 {
		return queue.After(wait)
	}
	return in.sendNow(ctx, spec.Subject, request.Message{Recheck: true})
}
