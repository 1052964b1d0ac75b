"""The reproduction page's tables of the library, which come from the committed records."""

import runpy
from types import SimpleNamespace

import pytest
from conftest import ROOT

from esn_campaign.analysis.selection import select
from esn_campaign.campaign.load import load_campaign

tables = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "library_tables.py")))


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_single_seeds_give_the_summaries_that_upstream_publishes():
    rows = tables.headline_table(SimpleNamespace(cells=list)).rows
    assert [row[:3] for row in rows] == [
        ["30", "0.0441", "0.0490 ± 0.0041"],
        ["50", "0.0751", "0.0807 ± 0.0061"],
        ["70", "0.1251", "0.1553 ± 0.0406"],
    ]


def test_the_campaign_expects_the_first_three_published_seeds():
    expected = {
        (rule.seed, int(rule.at["order"])): float(rule.value)
        for _, rule in load_campaign(tables.NARMA).expectations
    }
    assert expected == {
        (seed, order): figure
        for seed in list(tables.PUBLISHED_NARMA)[:3]
        for order, figure in zip(tables.ORDERS, tables.PUBLISHED_NARMA[seed], strict=True)
    }


def test_the_recorded_grid_holds_and_only_twelve_cells_are_its_quick_part():
    _, judgements = tables.recorded(tables.GRID)
    assert [each.holds for each in judgements] == [True] * 90
    assert len(select(load_campaign(tables.GRID), tables.GRID_PART)) == 12
