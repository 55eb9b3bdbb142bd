from typing_extensions import disjoint_base

from fastcws.segmenter import Segmenter

@disjoint_base
class CompiledCut:
    segmenter: Segmenter
    def lcut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> list[str]: ...
