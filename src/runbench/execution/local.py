"""Runs a campaign on this machine."""

from __future__ import annotations

from runbench.campaign.options import Campaign
from runbench.campaign.planner import plan
from runbench.engines.catalog import Catalog
from runbench.execution.agenda import PlannedPoint, Resources, make_agenda
from runbench.execution.attempt import Invocation
from runbench.execution.expected import forget_expected, note_expected
from runbench.execution.observer import Observer
from runbench.execution.runner import Runner
from runbench.records.schema import Record
from runbench.records.store import Store, existing_records


def dry_agenda(campaign: Campaign) -> list[PlannedPoint]:
    resources, catalog = Resources.here(campaign.jobs), Catalog()
    history = existing_records(campaign.output_path())
    return make_agenda(plan(campaign, catalog), catalog, resources, history, campaign.retry)


def run_locally(campaign: Campaign, invocation: Invocation, observer: Observer) -> list[Record]:
    resources, catalog = Resources.here(campaign.jobs), Catalog(may_install=True)
    points = plan(campaign, catalog)
    with Store(campaign.output_path()) as store:
        agenda = make_agenda(points, catalog, resources, store.records, campaign.retry)
        note_expected(store.path, agenda)
        records = Runner(store, campaign.jobs, invocation, observer).run(agenda)
        forget_expected(store.path)
    return records
