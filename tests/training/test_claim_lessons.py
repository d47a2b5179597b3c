from benchmarks.gold.meaning_metrics import character_f1
from scripts.claim_lessons import edited, written


def test_a_written_sentence_has_at_most_one_error_and_knows_its_place(tmp_path):
    path = tmp_path / "summaries.txt"
    path.write_text("Ann won.\n=>\n{Ann|She|!Bob} {won|came first|!lost}.\n", "utf-8")
    versions = list(written(path))
    assert all(own.source == "Ann won." for own in versions)
    wrong = [own.text[slice(*own.unbacked[0])] for own in versions if not own.backed]
    assert sorted(wrong) == ["Bob", "lost"]
    assert all(own.text.count("Bob") + own.text.count("lost") != own.backed for own in versions)


def test_a_deletion_blames_the_words_beside_it():
    assert edited("Ann did not win", "Ann did win") == ((4, 11),)
    assert edited("Ann won", "Bob won") == ((0, 3),)


def test_character_f1_is_summed_over_the_texts():
    assert character_f1([[(0, 4)], []], [[(2, 4)], [(0, 2)]]) == 0.5
