"""Watanabe, Matsubayashi, Inui and Goto, 「大規模歌詞データからの潜在的トピック遷移のモデル化」."""

from engines.storylines.paper.content import ContentModel, fit_content

__all__ = ["ContentModel", "fit_content"]
