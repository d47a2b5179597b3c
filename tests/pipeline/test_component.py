import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import SOURCE, TARGET, find, needs_sm, pipeline, summary
from spacy.tokens import Doc, Span

from spacy_phrasealign import Alignment
from spacy_phrasealign.errors import StaleAlignmentError, TreeError

POOLED = {"@architectures": "spacy-phrasealign.PooledCosine.v1"}


def check_example(nlp, aligner):
    source, target = nlp.pipe([SOURCE, TARGET])
    alignment = aligner.align(source, target)
    assert source[7:9]._.aligned_span.text == "vaccines against the virus"
    assert source[7:9]._.aligned_relation == "unsure"
    assert source[6:7]._.aligned_relation == ("paraphrase" if aligner.model.relation else "unsure")
    assert 0.5 < source[7:9]._.aligned_score <= 1
    assert target[4:8]._.aligned_span.text == "antivirus vaccines"
    assert source[6]._.aligned_tokens == [target[3]]
    assert source._.alignment is target._.alignment is alignment
    return alignment


@pytest.mark.parametrize("which", ["aligner", "pooled"])
def test_the_example(request, which):
    aligner = request.getfixturevalue(which)
    pairs = check_example(aligner.nlp, aligner).pairs
    order = [(pair.source.start, -pair.source.end) for pair in pairs]
    assert order == sorted(set(order))
    assert (pairs[0].source.label_, pairs[0].target.label_) == ("S", "S")


@needs_sm
def test_the_example_leaves_another_pipelines_annotations_alone():
    nlp = spacy.load("en_core_web_sm")
    attrs = ["TAG", "POS", "LEMMA", "HEAD", "DEP", "ENT_IOB", "ENT_TYPE", "SENT_START", "MORPH"]
    before = nlp(SOURCE).to_array(attrs)
    alignment = check_example(nlp, nlp.add_pipe("phrase_aligner"))
    assert (alignment.source.to_array(attrs) == before).all()


def test_pooled_relations_and_links(pooled):
    alignment = pooled.align("Prices rose in May.", "Prices fell in May.")
    assert {pair.relation for pair in alignment.pairs} == {"identical", "unsure"}
    assert alignment.links == [(i, i) for i in range(5)]


def test_pooled_is_never_related_whatever_is_asked(pooled):
    found = pooled.align("They bought a red sports car today.", "They bought a car today.")
    for alignment in (found, Alignment.from_json(found.to_json(), pooled.vocab)):
        spans = [alignment.source[a:b] for a in range(7) for b in range(a + 1, 8)]
        answers = [*alignment.edits(), *filter(None, map(alignment.project, spans))]
        assert {answer.relation for answer in answers} == {None, "identical", "unsure"}


def test_max_pooling_and_other_decoders(pooled):
    expected = pooled.align(SOURCE, TARGET)
    flow = {"@misc": "spacy-phrasealign.networkx_decoder.v1"}
    assert summary(pipeline(model=POOLED, decoder=flow)[1].align(SOURCE, TARGET)) == summary(
        expected
    )
    naive = {"@misc": "spacy-phrasealign.threshold_decoder.v1"}
    found = pipeline(model=POOLED | {"pooling": "max"}, decoder=naive)[1].align(SOURCE, TARGET)
    assert found.pairs[0].source.text == SOURCE
    assert found.pairs[0].score != pytest.approx(expected.pairs[0].score)


def test_the_factory_loads_nothing_and_initialize_wipes_nothing(aligner):
    nlp, fresh = pipeline()
    assert not fresh.model.shims and fresh.analyzer.encoder.backbone._own is None
    nlp.initialize()
    assert summary(fresh.align(SOURCE, TARGET)) == summary(aligner.align(SOURCE, TARGET))


def test_threshold(aligner):
    strict, loose = (aligner.align(SOURCE, TARGET, threshold=t) for t in (0.97, 0.1))
    assert min(strict.link_scores + [pair.score for pair in strict.pairs]) >= 0.97
    assert set(strict.links) < set(loose.links)
    with pytest.raises(ValueError, match="from 0 to 1"):
        aligner.align_pairs([], threshold=80)


def test_without_annotate_the_docs_keep_their_alignment(nlp, aligner):
    source, target = nlp.pipe([SOURCE, TARGET])
    assert aligner.align(source, target, annotate=False).pairs
    assert source._.alignment is None and source[7:9]._.aligned_span is None
    assert source[0]._.aligned_tokens == []


def test_align_pairs_is_lazy_and_annotates_at_each_yield(nlp, aligner):
    source = nlp(SOURCE)
    items = iter([((source, f"They developed {n} vaccines."), n) for n in range(5)])
    results = aligner.align_pairs(items, batch_size=2, as_tuples=True)
    for expected in range(2):
        alignment, context = next(results)
        assert context == expected and source._.alignment is alignment
    assert len(list(items)) == 3


def test_a_failure_goes_to_the_error_handler_and_spoils_no_other_pair(nlp, aligner):
    crossed = nlp.make_doc("one two three")
    crossed.spans["phrases"] = [crossed[0:2], crossed[1:3]]
    pairs = [(SOURCE, TARGET), (crossed, TARGET), (None, TARGET), (SOURCE, TARGET)]
    with pytest.raises(TreeError, match="'one two'.*'two three'.*cross"):
        list(aligner.align_pairs(pairs))
    seen = []
    aligner.set_error_handler(lambda name, pipe, docs, error: seen.append((docs, type(error))))
    try:
        first, *failed, last = aligner.align_pairs(pairs)
        assert [doc.text for doc in nlp.pipe([crossed, SOURCE])] == [SOURCE]
    finally:
        aligner.set_error_handler(spacy.util.raise_error)
    assert failed == [None, None] and summary(first) == summary(last)
    assert seen == [([crossed], TreeError), ([], TypeError), ([crossed], TreeError)]


def test_a_users_tree_is_used_and_kept(nlp, aligner):
    source, target = nlp.make_doc("She bought a car"), nlp.make_doc("She purchased a car")
    for doc in (source, target):
        doc.spans["phrases"] = [Span(doc, 0, 2, "MINE")]
    labels = {pair.source.label_ for pair in aligner.align(source, target).pairs}
    assert "MINE" in labels and "NP" not in labels
    assert [span.label_ for span in source.spans["phrases"]] == ["MINE"]


def test_chunks_and_the_stamp(nlp):
    doc = nlp("The old dog has slept in the barn.")
    chunker, aligner = pipeline(parser="chunks")
    spans = chunker(doc).spans["phrases"]  # stamped by another parser, so parsed again
    assert [span.text for span in spans][1:] == ["The old dog", "has slept", "in the barn"]
    aligner.align(doc, chunker("The old dog has rested in the shed."))
    assert find(doc, "in the barn")._.aligned_span.text == "in the shed"


def test_a_retokenized_doc_is_parsed_again(nlp, aligner):
    source, target = nlp.pipe([SOURCE, TARGET])
    aligner.align(source, target)
    with source.retokenize() as retokenizer:
        retokenizer.merge(source[0:2])
    with pytest.raises(StaleAlignmentError, match="Align it again"):
        _ = target[4:8]._.aligned_span
    aligner.align(source, target)
    assert source[6:8]._.aligned_span.text == "vaccines against the virus"


def test_a_doc_with_itself(nlp, aligner):
    doc = nlp("The dog saw the dog. The dog saw the dog.")
    alignment = aligner.align(doc, doc)
    assert alignment.links == [(i, i) for i in range(len(doc))]
    assert [edit.op for edit in alignment.edits()] == ["keep"]


def test_spans_keep_the_offsets_of_their_doc(nlp, aligner):
    doc = nlp("It rained. We bought a car. We purchased a car.")
    alignment = aligner.align(doc[3:8], doc[8:13])
    assert alignment.source is doc and alignment.links == [(i, i + 5) for i in range(3, 8)]
    assert doc[4:5]._.aligned_span == doc[9:10] and doc[9:10]._.aligned_span == doc[4:5]
    assert doc[0:2]._.aligned_span is None and not alignment.unaligned_source


def test_docs_of_another_vocab(nlp, aligner):
    other = spacy.blank("en")
    source, target = other(SOURCE), nlp(TARGET)
    alignment = aligner.align(source, target)
    assert summary(alignment) == summary(aligner.align(SOURCE, TARGET))
    assert alignment.project(Span(source, 7, 9, "DRUG")).target.label_ == "DRUG"


def test_four_threads_share_one_pipeline(nlp, aligner):
    shared = nlp.make_doc(SOURCE)
    targets = [f"The team created {n} vaccines against the virus." for n in range(12)]

    def work(target):
        return summary(aligner.align(shared, target, annotate=False))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, targets)) == list(map(work, targets))


def test_aligned_docs_are_freed_when_dropped(nlp, aligner):
    source, target = nlp.pipe([SOURCE, TARGET])
    aligner.align(source, target).edits()
    watched = [weakref.ref(x) for x in (source, target, aligner.prepare([source])[0].vectors[0])]
    del target
    gc.collect()
    assert source[7:9]._.aligned_span.text == "vaccines against the virus"
    del source
    gc.collect()
    assert [ref() for ref in watched] == [None] * 3


def test_someone_elses_extension_is_not_overwritten():
    pipeline()
    _, _, ours, _ = Doc.remove_extension("alignment")
    Doc.set_extension("alignment", default="theirs")
    try:
        with pytest.warns(UserWarning, match="belongs to other code"):
            nlp, _ = pipeline()
        assert nlp.make_doc("a")._.alignment == "theirs"
    finally:
        Doc.set_extension("alignment", getter=ours, force=True)


@pytest.mark.parametrize("config", [{"preset": "best"}, {"threshold": 2.0}])
def test_a_bad_config_is_refused_at_once(config):
    with pytest.raises(ValueError, match=next(iter(config))):
        pipeline(**config)
