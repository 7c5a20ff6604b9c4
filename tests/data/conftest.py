import json

import pytest

from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Precedent, Reading


@pytest.fixture
def read(tmp_path):
    """Read a text or a frame as the command does. `like` is the table of a training file."""

    def read(content, goal=Goal.LOG, like=None, **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / "log.csv").write_text(text, options.get("encoding", "utf-8"))
        saved = like and Precedent(**json.loads(json.dumps(like.precedent()._asdict())))
        return read_table(tmp_path / "log.csv", Reading(**options), goal, saved)

    return read
