"""docs/settings.md stays complete and true."""

import re
from importlib import import_module
from pathlib import Path

from outsift.base.settings import Settings

MANUAL = (Path(__file__).parents[2] / "docs/settings.md").read_text()


def test_every_setting_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `OUTSIFT_(\w+)` \| `?(.*?)`? \|", MANUAL, re.MULTILINE))
    assert listed == {name.upper(): str(field.default or "none") for name, field in Settings.model_fields.items()}


def test_every_fixed_limit_has_the_value_that_is_listed():
    limits = re.findall(r"^\| .* \| ([\d,]+)( MB)?[^|]* \| `(outsift[\w.]+)\.(\w+)` \|$", MANUAL, re.MULTILINE)
    assert len(limits) == MANUAL.count("`outsift.") > 0
    for number, in_megabytes, module, name in limits:
        unit = 2**20 if in_megabytes and "MEGABYTES" not in name else 1
        assert getattr(import_module(module), name) == int(number.replace(",", "")) * unit, name
