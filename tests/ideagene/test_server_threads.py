import threading
from queue import SimpleQueue

from ideagene.server_threads import TakingTurns

PATIENCE = 60


class Request:
    def __init__(self, work):
        self.service = work


def test_short_requests_run_in_order_and_never_at_once():
    dispatcher, log = TakingTurns(4, turn_seconds=PATIENCE), SimpleQueue()

    def work(number):
        log.put(("start", number))
        threading.Event().wait(0.001)
        log.put(("end", number))

    for number in range(20):
        dispatcher.add_task(Request(lambda number=number: work(number)))

    assert [log.get(timeout=PATIENCE) for _ in range(40)] == [(edge, n) for n in range(20) for edge in ("start", "end")]


def test_long_requests_use_every_thread():
    dispatcher, meeting = TakingTurns(4), threading.Barrier(5)

    for _ in range(3):
        for _ in range(4):
            dispatcher.add_task(Request(meeting.wait))
        meeting.wait(PATIENCE)


def test_a_request_that_fails_costs_no_thread(caplog):
    dispatcher, done = TakingTurns(1), threading.Event()

    dispatcher.add_task(Request(lambda: 1 / 0))
    dispatcher.add_task(Request(done.set))

    assert done.wait(PATIENCE)
    assert "ZeroDivisionError" in caplog.text


def test_shutting_down_drops_what_waits_and_lets_the_running_request_finish():
    dispatcher, started, dropped, finished = TakingTurns(1), threading.Event(), threading.Event(), []
    dispatcher.add_task(Request(lambda: (started.set(), finished.append(dropped.wait(PATIENCE)))))
    dispatcher.add_task(waiting := Request(lambda: finished.append("too")))
    waiting.cancel = dropped.set
    assert started.wait(PATIENCE)

    dispatcher.shutdown()

    assert finished == [True]
