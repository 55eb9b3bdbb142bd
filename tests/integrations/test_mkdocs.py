import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import fastcws

pytestmark = pytest.mark.integration

CONFIG = """
site_name: Test
theme: {name: material, font: false}
hooks: [use_fastcws.py]
plugins:
  - search: {jieba_dict: main.txt, jieba_dict_user: user.txt}
"""
TEXT = "我們這個星期種了青禾二号和白露三号"


def test_the_manuals_hook_makes_the_search_plugin_use_fastcws(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "integrations.md").read_text("utf-8")
    files = {
        "use_fastcws.py": re.search(r"## Material.*?```python(.*?)```", manual, re.DOTALL)[1],
        "mkdocs.yml": CONFIG,
        "main.txt": "白露三号 5 nz\n",
        "user.txt": "青禾二号\n",
        "docs/index.md": f"# Title\n\n{TEXT}\n",
    }
    (tmp_path / "docs").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict"], cwd=tmp_path, check=True)

    index = json.loads((tmp_path / "site/search/search_index.json").read_text("utf-8"))
    words = fastcws.Segmenter(words=["青禾二号", "白露三号"]).segment(TEXT)
    assert {"星期", "青禾二号", "白露三号"} <= set(words)
    assert re.findall(r"[^\x00-\x7f\u200b]+", index["docs"][0]["text"]) == words
