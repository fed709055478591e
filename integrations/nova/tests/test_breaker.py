from berth_nova.breaker import Breaker


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def an_open_breaker():
    clock = Clock()
    breaker = Breaker(failures=3, seconds=10, clock=clock)
    assert [breaker.failed() for _ in range(4)] == [False, False, True, False]
    return breaker, clock


def test_only_failures_in_a_row_count():
    breaker = Breaker(failures=2, seconds=10, clock=Clock())
    breaker.failed()
    assert not breaker.succeeded()
    breaker.failed()
    assert breaker.admits()


def test_admits_one_trial_each_period_even_if_it_never_reports():
    breaker, clock = an_open_breaker()
    admitted = []
    for clock.now in (0, 9.9, 10, 10, 19.9, 20):
        admitted.append(breaker.admits())
    assert admitted == [False, False, True, False, False, True]


def test_a_failed_trial_starts_the_wait_again():
    breaker, clock = an_open_breaker()
    clock.now = 10
    assert breaker.admits()
    clock.now = 11
    breaker.failed()
    clock.now = 20
    assert not breaker.admits()


def test_a_good_trial_closes_it():
    breaker, _ = an_open_breaker()
    assert breaker.succeeded()
    assert breaker.admits()
    assert breaker.admits()
