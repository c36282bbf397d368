"""A label, a retry or an answered question: from an issue to a pull request."""

from dataclasses import replace

import structlog

from agents.outcome import Outcome, Stop
from app.github.errors import GitHubError
from app.github.history import History
from app.maintenance.learning.commits import learn_history
from app.maintenance.learning.pulls import PullReader
from app.runs.context import Context
from app.runs.moved_base import on_the_latest_base
from app.runs.new_pull_request import (
    branch_prefix,
    check_room,
    check_still_wanted,
    is_own_answer,
    open_pull_request,
    remember,
)
from app.runs.publishing import check_rulesets, deliver, is_quiet, keeping
from app.store.orders import Proposal, Start
from sandbox.git.repository import Repository

log = structlog.get_logger()


def fix(run: Context) -> Outcome:
    run.steps.act("authorise", lambda: _authorise(run))
    run.report.may_comment = not is_quiet(run)
    start = run.steps.do("prepare", Start, run.latest)
    run.report.may_comment = start.config.publish != "never"
    run.steps.act("check first", lambda: _check_first(run, start))
    outcome = run.steps.do("solve", Outcome, lambda: _solve(run, start))
    if not outcome.fix:
        return outcome
    proposal = Proposal(run_id=run.id, start=start, outcome=outcome, branch=branch_prefix(run.order) + run.id)
    if start.config.publish == "never":
        run.steps.tidy("remember", lambda: remember(run, proposal, None))
        return outcome
    # The base is looked at once only, or a busy repository would never get its pull request.
    with keeping(run, proposal):
        proposal = on_the_latest_base(run, proposal, "moved/")
    with keeping(run, proposal):
        return deliver(run, proposal, open_pull_request)


def _authorise(run: Context) -> None:
    sender = run.order.sender
    if not run.github.can_write(sender):
        raise Stop("ignored", f"{sender} does not have write access.")
    check_still_wanted(run)
    if run.order.words:
        _pass_on_to_open_pull_request(run)


def _pass_on_to_open_pull_request(run: Context) -> None:
    """Words on an issue that the bot has answered are feedback on that answer."""
    order = run.order
    for pull in run.github.open_pulls():
        if is_own_answer(pull, order) and run.pulls.find(number=pull.number):
            asker = {"sender": order.sender, "at": order.at, "asked_in": order.asked_in}
            revision = order.follow_up("revision", pull.number, comment=order.words, **asker)
            run.runs.queue(run.namespace, f"feedback-{run.id}", revision)
            raise Stop("ignored", f"It was passed on to pull request #{pull.number}, as feedback.")


def _check_first(run: Context, start: Start) -> None:
    if run.order.issue.edited:
        raise Stop("cancelled", "The issue was edited after the work was asked for. Read it again first.")
    check_room(run, start.config)
    check_rulesets(run, start.config, branch_prefix(run.order) + run.id, exists=False)
    if cap := run.ledger(start.config).shared_cap():
        raise Stop("over_budget", cap)


def _solve(run: Context, start: Start) -> Outcome:
    with run.repository(start.base) as repository:
        order = run.order
        earlier = run.runs.outcome(order.retries) if order.retries else None
        is_approved = bool(order.approves and earlier and (earlier.plan or earlier.rubric))
        asks = (order.builds or start.config.approve_plans) and start.config.publish != "never"
        task = replace(
            run.task(repository, start),
            learn=lambda: _learn(run, repository, start.base),
            claim=order.claim,
            earlier=earlier,
            steering=run.new_words,
            builds=order.builds,
            needs_approval=asks and not is_approved,
            is_approved=is_approved,
        )
        return run.solve(task)


def _learn(run: Context, repository: Repository, base: str) -> None:
    """Memory must be right about what was rejected or reverted, even if no delivery told of it."""
    try:
        PullReader(run.episodes, History(run.github.api), repository).follow_up()
    except GitHubError as error:
        log.warning("The fate of earlier pull requests was not checked", error=str(error))
    learn_history(run.episodes, repository, base)
