from dataclasses import replace

from socialbench import registry


def test_show_prints_bibtex_with_one_key_for_each_paper(bench):
    entry = bench("show", "deepwalk", "--bibtex").out
    assert entry.startswith("@inproceedings{perozzi2014deepwalk,\n  author = {Perozzi, Bryan and")
    assert entry.split("\n\n")[0] in bench("show", "deepwalk").out
    assert all(text in bench("show", "bibsonomy").out for text in ("Terms", "@inproceedings{kowald"))
    assert bench("show", "majority", "--bibtex").code == 2
    papers = {paper for entry in registry.methods() for paper in registry.load_method(entry).papers}
    papers |= {paper for entry in registry.datasets() for paper in registry.load_dataset(entry).card.papers}
    assert len({paper.key for paper in papers}) == len(papers)
    assert r"Wide \& Deep" in replace(papers.pop(), title="Wide & Deep").bibtex()
