import sys
from pathlib import Path

WORKBOOK = Path(__file__).parent / "readers" / "misreads" / "dates-1904.xlsx"


def test_a_workbook_without_its_extra_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastexcel", None)
    result = cli("analyze", WORKBOOK)
    assert result.exit_code == 1
    assert "pip install 'infixdb[excel]'" in result.output
    assert not list(Path().iterdir())
