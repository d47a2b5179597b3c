from spacy_phrasealign.render.claims.page import claims_page
from spacy_phrasealign.render.claims.phrases import couples_of


def test_a_click_on_a_phrase_shows_its_source(aligner, check, show):
    filler = "".join(f"Stall {n} sold honey.\n\n" for n in range(60))
    source = f"The <b>mayor</b> spoke.\n\n{filler}The firm purchased two trucks in March."
    alignment = check(source, "In March, the firm bought trucks. <img src=x> Bob fled to Peru.")
    couples = aligner.align_pairs(couples_of(alignment.verdict.claims), annotate=False)
    tab = show(claims_page(alignment, couples, ("<i>source", "$text")))
    assert tab.inner_text("#source") == source and not tab.query_selector("img, i, #source b")
    assert "Peru" in " ".join(tab.locator(".not-backed mark").all_inner_texts())
    tab.click("a:has-text('bought')")
    phrase, sentence = (
        "".join(tab.locator(own).all_inner_texts()) for own in (".phrase", ".evidence")
    )
    assert "purchased" in phrase and "March" not in phrase and "March" in sentence
    assert 0 < tab.locator(".phrase").first.bounding_box()["y"] < tab.viewport_size["height"]
