"""The job that sends a mail.

A worker that is killed just after the server took a mail sends it again. Each try makes the link's mailed secret anew,
so only the second mail's link then works.
"""

from datetime import timedelta

from django.utils import timezone

from ideagene.jobs.worker import RETRY_DELAY, Attempt, Commit
from ideagene.mail.smtp import Deferred, ServerTrouble
from ideagene.models import Job, Mail
from ideagene.models.jobs import MAIL_TASK
from ideagene.projects.letters import send_mail

PATIENCE = timedelta(hours=6)
LONGEST_PAUSE = timedelta(minutes=10)


def mail_member(attempt: Attempt) -> Commit:
    try:
        # The mail is gone if its invitation was withdrawn.
        for mail in Mail.objects.filter(job=attempt.job):
            send_mail(mail)
    except Deferred as trouble:
        now = timezone.now()
        if (age := now - attempt.job.created_at) > PATIENCE:
            raise
        later = now + min(max(age, RETRY_DELAY), LONGEST_PAUSE)
        if isinstance(trouble, ServerTrouble):
            # Fifty mails that each wait for a dead server would hold up every other job.
            others = Job.objects.filter(task=MAIL_TASK, state=Job.State.QUEUED, due_at__lt=later)
            others.update(due_at=later, error=str(trouble))
        attempt.put_off(later, str(trouble))
    # The same words either way, since an admin can read them and need not know who had news.
    return lambda: {"summary": "Sent, unless there was nothing left to tell."}
