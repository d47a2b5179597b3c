import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from helpers import ROOT, summary

from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.networks.encoding import transformer
from spacy_phrasealign.networks.parsing import network
from spacy_phrasealign.networks.scoring import default
from spacy_phrasealign.threads import each_batch


@pytest.fixture
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def where(batch):
    is_main = threading.current_thread() is threading.main_thread()
    return batch, is_main, torch.get_num_threads(), torch.is_grad_enabled()


@pytest.mark.parametrize("count", [2, 5, 40])
def test_each_batch_gets_one_core_and_the_host_keeps_all(two_cores, count):
    with torch.no_grad():
        found = each_batch(where, range(count), side_by_side=True)
    odd = count % 2
    assert found == [(n, n < odd, 1 + (n < odd), False) for n in range(count)]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2


def test_training_and_autocast_stay_in_their_thread(two_cores):
    assert all(own[1] for own in each_batch(where, range(4), side_by_side=True))
    with torch.no_grad(), torch.autocast("cpu"):
        assert all(own[1] for own in each_batch(where, range(4), side_by_side=True))


def test_an_error_in_a_batch_reaches_the_caller(two_cores):
    with torch.no_grad(), pytest.raises(ZeroDivisionError):
        each_batch(lambda n: 1 / n, range(4), side_by_side=True)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_side_by_side_gives_what_one_pair_at_a_time_does(aligner, two_cores, monkeypatch, mode):
    gold = read_pairs(ROOT / "assets/sample-train.txt")[:8]
    pairs = [(" ".join(own.source.words), " ".join(own.target.words)) for own in gold]
    expected = [aligner.align(*pair) for pair in pairs]
    monkeypatch.setattr(transformer, "_BATCH_PIECES", 30)
    monkeypatch.setattr(network, "_BATCH_WORDS", 30)
    monkeypatch.setattr(default, "_BATCH_CELLS", 200)
    with mode():  # `align_pairs` would try a failed batch again, pair by pair
        together = aligner._align_batch(pairs, None)
    for found, own in zip(together, expected, strict=True):
        assert summary(found) == summary(own)
        assert found.link_scores == pytest.approx(own.link_scores, abs=1e-3)


def test_a_thread_may_outlive_the_main_one():
    program = """
import threading, torch
from spacy_phrasealign.threads import each_batch
@torch.no_grad()
def work():
    threading.main_thread().join()
    torch.set_num_threads(2)
    print(each_batch(abs, [-1, -2], side_by_side=True))
threading.Thread(target=work).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1, 2]\n"
