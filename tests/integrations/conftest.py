import pytest

import fastcws


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    """A model that, unlike the bundled one, takes 今天天气 for one word."""
    folder = tmp_path_factory.mktemp("custom")
    (folder / "corpus.txt").write_text(
        "今天天气 很 好 。\n我们 说 今天天气 不错 。\n" * 20, "utf-8"
    )
    fastcws.train(folder / "corpus.txt").save(folder / "custom.model")
    return folder / "custom.model"
