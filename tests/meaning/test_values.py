import itertools
import random
import tracemalloc
from fractions import Fraction
from functools import cache

import pytest
import spacy
from rapidfuzz.distance import Indel

from spacy_phrasealign.lang import ENGLISH, lexicon_of
from spacy_phrasealign.lang.values import compare, compare_translated
from spacy_phrasealign.meaning import matches
from spacy_phrasealign.meaning.matches import Matching
from spacy_phrasealign.meaning.passages import Passage, Wording
from spacy_phrasealign.text.analysed import AnalysedText

SAME = """300 | three hundred; $2,500,000 | 2.5 million dollars; five million euros | €5M
eight hours per day | 8 hours a day
thirty (30) days | 30 days; twenty-one | 21; a hundred and five | 105; a dozen | 12; two dozen | 24
half | 50%; 50 per cent | 50%; three quarters | 75 percent
½ | 0.5; 1 1/2 | 1.5; 1½ | one and a half
half a million | 500,000; 10⁶ | one million; 1e3 | 1000; 2 × 10³ | 2,000; 3rd | third; 5k | 5,000
5m people | 5 million people; 5m | 5 metres; 1 km | 1,000 m; 20 mg | 20 milligrams; 20 mcg | 20 µg
two weeks | 14 days; 12 months | one year; 90 minutes | 1.5 hours; 0 °C | 32 degrees Fahrenheit
5 Mb | 5 megabits; 60 mph | 60 miles per hour
40 m² | 40 square metres; $1.50 | $1.5; $0.50 | 50 cents
£5 | five pounds; 5 lbs | 5 pounds; USD 500 | $500
500 EUR | €500; $3bn | $3 billion; -5 | minus five
2.50 kg | 2.5 kg; 30-day | thirty days; −$5 | $-5; US$5 | 5 US dollars; two point five | 2.5
2023-11-15 | November 15th, 2023; 15 Nov. 2023 | 11/15/2023
in January | in Jan.; 5th of May | May 5
1st day of March 2024 | March 1, 2024; 03/04/2024 | 3/4/2024; 5 pm | 17:00; five p.m. | 5:00 PM
noon | 12 pm; 9.30am | 09:30; v1.2.3 | 1.2.3; Ann@Example.com | ann@example.com; 2 HOURS | 120 min
20 years | two decades; half past six | half past 6; quarter to eight | a quarter to 8
–5 | -5; —5 | -5; −5 | ‒5; －5 | ‑5; –$5 | $–5; –.5 | -0.5; –5% | minus five percent
($1,200) | -$1,200; (1,200) | -1,200; $(1,200) | ($1,200); $(1.2) million | -$1.2m; (5%) | -5%
(5)% | -5%; (0.45) | -0.45; (EUR 500) | -€500; ($1,200) | (1,200 dollars); (2019) | 2019; (1) | 1
one thousand (1,000) | 1,000; 30 (thirty) | 30
5'10" | 5 ft 10 in; 5′ 10″ | 70 inches; 5’10” | five feet, ten inches; 5ft10in | 5'10
6'2'' | six foot two; 5'-10 1/2" | 5 ft. 10½ in; 6'0" | 6 feet; 5' | 5 feet; 12" | 1'
5 in long | 5" long; "5" | '5'; “5” | ‘5’
4-3/4 | 4.75; 4-3/4 | 4¾; 4‑3/4 | 4 3/4; 1-15/16 | 1.9375; 4-¾ | 4.75; -4-3/4 | -4.75
90 Cal | 90 kcal; 90 Cal | 90 calories; 90 Calories | 90 calories; 5 Mbps | 5 Mb/s; 5 KG | 5 kg
2 Mins | 120 seconds; 1 MBps | 8 Mbps
✓ | ✔; [x] | [X]; [x] | ☒; [ ] | ☐; ✗ | ❌"""
CHANGED = {
    "number": """5 | 7; -200 | 200; half | 90%; 10⁶ | 106
    1.10 | 1.1; 1/2 | 2/1; 2/4 | 1/2; first | second
    $5 million | $5 billion; 1.2.3 | 1.2.4; 1.2 | 1.2.1; 30 days | 60 days; 1 km | 100 m; 0.5 | 5
    thirty (30) days | sixty (60) days; 5 cats | 7 dogs; 5% | 0.5%; one year | 18 months; 10⁻³ | 10³
    100000000000000001 | 100000000000000002; $100000000000001 | 100000000000002 dollars
    –5 | 5; —5 | 5; −5 | 5; ‒5 | 5; ﹣5 | 5; $–5 | $5; (–0.5) | (0.5); "–5" | "5"
    ($1,200) | $1,200; (1,200) | 1,200; $(5) | $5; (€5m) | €5m; (5%) | 5%; (5)% | 5%; (500) | 500
    ($1.2 million) | $1.2 million; (1,200) | (1,300); 5'10" | 5'11"; 5'10" | 6 ft 10 in
    4-3/4 | 4-1/4; 4-3/4 | 3/4""",
    "opposite": "☐ | ☑; ☐ | ☒; ☑ | ☒; ✓ | ✗; ✅ | ❌; [ ] | [x]; [] | [✓]",
    "unit": """$500 | €500; 20 mg | 20 mcg; 5 MB | 5 Mb
    30 days | 30 months; 5 miles | 5 km; 5 mW | 5 MW
    20 °C | 20 °F; $5 | 5 Canadian dollars; 5 mg/kg | 5 mg; 5 ml | 5 l; 50 cents | 50 dollars
    5 square miles | 5 square feet; 9 miles per hour | 9 miles per day; 5kg | 5lb
    5' | 5"; 5′ | 5″; 5’ | 5”; 5' | 5''; 5 in wide | 5 ft wide; 90 Cal | 90 cal; 5 Mbps | 5 MBps
    5 Mb/s | 5 MB/s; 5 Gib | 5 GiB; 5 Kb | 5 KB; 5 mPa | 5 MPa; 5 Mbar | 5 mbar; 5 mm | 5 mM""",
    "date": """5 pm | 19:00; 5 am | 5 pm; 03/04/2024 | 04/03/2024
    03/04/2024 | March 4, 2024; 03/04 | 04/03
    1 March 2024 | 1 May 2024; Monday | Friday; in March | in May
    half past six | half past seven; ten past five | twenty past five
    quarter to one | quarter past one
    noon | midnight; June 2020 | June 2021""",
    "name": """ann.lee@example.com | ann.lea@example.org
    https://example.com/a | https://example.com/A
    ann@example.com | \u0430nn@example.com; www.example.com | www.example.c\u03bfm""",
}


def pairs(table):
    return [row.strip().split(" | ") for row in table.replace("\n", ";").split(";")]


def outcome(old, new):
    (a,), (b,) = (ENGLISH.values(f"It is {text} here.") for text in (old, new))
    found, back = compare(a, b), compare(b, a)
    assert (found and found.kind) == (back and back.kind)
    return found


@pytest.mark.parametrize("old, new", pairs(SAME))
def test_one_value_in_two_spellings(old, new):
    assert outcome(old, new).kind is None


@pytest.mark.parametrize("kind, old, new", [(k, *p) for k, t in CHANGED.items() for p in pairs(t)])
def test_values_that_differ(kind, old, new):
    assert outcome(old, new).kind == kind


@pytest.mark.parametrize("old, new", pairs("March 2024 | 1 March 2024; a third time | 3rd time"))
def test_what_values_alone_cannot_tell(old, new):
    assert outcome(old, new) is None


@pytest.mark.parametrize(
    "text, expected",
    [
        ("You may march. May we?", []),
        ("pages 5-10 and 5 -10", ["5", "10", "5", "10"]),
        ("between two and five", ["two", "five"]),
        ("ISO 9001 and B12", ["9001"]),
        ("at seven forty five, number 1", ["seven forty five", "1"]),
        ("from five to six", ["five", "six"]),
        ("Clause 5 may apply", ["5"]),
        ("5–10, 5°–10° and 5'–6'", ["5", "10", "5", "10", "5", "6"]),
        ("– 5 parts—6 in all", ["5", "6"]),
        ("the fee —5 euros— is due", ["5"]),
        ("1/2-3/4 on 4-3-24", ["1/2", "3/4", "4-3-24"]),
        ("10 ft 5 ft, 1'000", ["10", "5", "1", "000"]),
        ("a[x] and [x](link)", []),
    ],
)
def test_what_is_a_value(text, expected):
    assert [text[slice(*value.characters)] for value in ENGLISH.values(text)] == expected


def test_digits_are_read_exactly():
    rng = random.Random(0)
    for _ in range(300):
        amount = Fraction(rng.randrange(-(10**12), 10**12), 100)
        whole, cents = divmod(abs(amount) * 100, 100)
        (value,) = ENGLISH.values(f"It is {'-' * (amount < 0)}{int(whole):,}.{int(cents):02} now.")
        assert value.fields["amount"] == amount


def test_no_text_breaks_the_reader():
    rng = random.Random(0)
    parts = "0 1 99 1/0 ½ ² ⁻ ^ e - . , : / $ % ( ) a half May pm one hundred and".split()
    parts += "dozen × 10 ٣ m per ſix İ – ' ″ ft in [ ] ☐".split()
    parts += ["9" * 5000, " ", " ", " ", " ", "**", "°"]
    for _ in range(1500):
        values = ENGLISH.values("".join(rng.choices(parts, k=9)))
        assert all(start < end for (start, end), *_ in values)
        for value in values:
            found = compare(value, value)
            assert found and found.kind is None
            compare(value, values[0])


blank = cache(spacy.blank)


def matching(old, new, language="en", linked=True):
    """Equal words are linked in order."""
    texts = [AnalysedText.of(blank(language)(text)) for text in (old, new)]
    sides = [Wording(text, text.sentences) for text in texts]
    blocks = Indel.opcodes(*(side.words for side in sides)).as_matching_blocks() if linked else []
    links = {(own.a + n, own.b + n): (1.0, None) for own in blocks for n in range(own.size)}
    return Matching(Passage((sides[0], sides[1]), links))


def changes(*args):
    return [state for _, state in matching(*args).matches if state not in ("same", "other")]


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("Q1\t3\t5", "Q1\t3\t–5", ["number"]),
        ("Tax\t500\t300", "Tax\t(500)\t300", ["number"]),
        ("Tax\t15\t2", "Tax\t15\t(2)", ["number"]),
        ("Tax\t30\t30", "Tax\t30\t(30)", ["number"]),
        ("| Tax | 7 | Due |", "| Tax | (7) | Due |", ["number"]),
        ("Tax\t3\t-5", "Tax\t3\t(5)", []),
        ("See pages 5 -10.", "See pages 5-10.", []),
        ("– 5 apples", "5 apples", []),
        ("Smith (2019)", "Smith 2019", []),
        ("See note (1)", "See note 1", []),
        ("You are to (1) pay and (2) go.", "You are to 1) pay and 2) go.", []),
        ("(1) 30 days", "1. 30 days", []),
        ("Call us at (555) 123-4567.", "Call us at 555-123-4567.", []),
        ("Of all, 120 (45%) left.", "Of all, 120, or 45%, left.", []),
        ('He said "take 5".', "He said 'take 5'.", []),
        ('He said "use a 5" nail".', 'He said "use a 5\' nail".', ["unit"]),
        ("☐ Yes ☒ No", "☒ Yes ☐ No", ["opposite"] * 2),
        ("Backups\t✓\t✗", "Backups\t✗\t✓", ["opposite"] * 2),
        ("☐ Yes ☒ No", "☒ No ☐ Yes", []),
        ("☐ Accept it", "☒ Take it", ["opposite"]),
        ("Pay PayPal.", "Pay P\u0430yPal.", ["name"]),
        ("Ask Nina.", "Ask \u039dina.", ["name"]),
        ("Ask ABC.", "Ask \u0410\u0412\u0421.", ["name"]),
        ("Go to apple.com now.", "Go to \u0430pple.com now.", ["name"]),
        ("Ask Nina.", "Ask NINA.", []),
    ],
)
def test_certain_changes(old, new, expected):
    assert changes(old, new) == changes(new, old) == expected


@pytest.mark.parametrize(
    "old, new, kind",
    [
        ("5", "–5", "number"),
        ("1.200 €", "(1.200 €)", "number"),
        ("90 Cal", "90 cal", "unit"),
        ("5 mW", "5 MW", "unit"),
        ("☐", "☒", "opposite"),
    ],
)
def test_marks_count_outside_english(old, new, kind):
    assert changes(f"Es sind {old} hier.", f"Es sind {new} hier.", "de") == [kind]


def test_brackets_that_a_translation_keeps_are_no_change():
    (old,), (new,) = ENGLISH.values("($1,200)"), lexicon_of("de").values("(1.200 US-Dollar)")
    assert compare_translated(old, new).kind is None


def test_equal_values_meet_however_far_they_moved():
    numbers = [str(n) for n in range(100, 200)]
    found = matching(" ".join(numbers), " ".join(numbers[::-1]), linked=False)
    assert [state for _, state in found.matches] == ["same"] * 100


@pytest.mark.parametrize("changed", [0, 1, 1000])
def test_matching_grows_as_the_line_does(changed, monkeypatch):
    def cost(count):
        old = [str(10_000 + n) for n in range(count)]
        new = [f"9{word}" for word in old[:changed]] + old[changed:]
        passage, calls = matching(" ".join(old), " ".join(new)).passage, itertools.count()
        with monkeypatch.context() as patch:
            patch.setattr(matches, "compare", lambda *own: (next(calls), compare(*own))[1])
            tracemalloc.start()
            found = Matching(passage)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert sum(state == "number" for _, state in found.matches) == min(changed, count)
        return peak, next(calls)

    assert all(large < 8 * small for small, large in zip(cost(100), cost(400), strict=True))


@pytest.mark.parametrize(
    "old, new", pairs("5–10 | 5-10; $5–$10 | $5 to $10; 9:00–17:00 | 9 am to 5 pm")
)
def test_a_range_in_one_token_equals_its_two_values(old, new):
    found = matching(old, new, linked=False)
    assert {state for _, state in found.matches} == {"same"} and not list(found.gaps(0))


@pytest.mark.parametrize("old, new", pairs("5–10 | 10; ≥5 | ≤5; 3a | 3b"))
def test_a_token_that_holds_more_than_an_equal_value_stays_open(old, new):
    assert not matching(old, new, linked=False).matches
