import random
from fractions import Fraction

import pytest

from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.lang.values import compare

SAME = """300 | three hundred; $2,500,000 | 2.5 million dollars; five million euros | €5M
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
20 years | two decades; half past six | half past 6; quarter to eight | a quarter to 8"""
CHANGED = {
    "number": """5 | 7; -200 | 200; half | 90%; 10⁶ | 106
    1.10 | 1.1; 1/2 | 2/1; 2/4 | 1/2; first | second
    $5 million | $5 billion; 1.2.3 | 1.2.4; 1.2 | 1.2.1; 30 days | 60 days; 1 km | 100 m; 0.5 | 5
    thirty (30) days | sixty (60) days; 5 cats | 7 dogs; 5% | 0.5%; one year | 18 months; 10⁻³ | 10³
    100000000000000001 | 100000000000000002; $100000000000001 | 100000000000002 dollars""",
    "unit": """$500 | €500; 20 mg | 20 mcg; 5 MB | 5 Mb
    30 days | 30 months; 5 miles | 5 km; 5 mW | 5 MW
    20 °C | 20 °F; $5 | 5 Canadian dollars; 5 mg/kg | 5 mg; 5 ml | 5 l; 50 cents | 50 dollars
    5 square miles | 5 square feet; 9 miles per hour | 9 miles per day; 5kg | 5lb""",
    "date": """5 pm | 19:00; 5 am | 5 pm; 03/04/2024 | 04/03/2024
    03/04/2024 | March 4, 2024; 03/04 | 04/03
    1 March 2024 | 1 May 2024; Monday | Friday; in March | in May
    half past six | half past seven; ten past five | twenty past five
    quarter to one | quarter past one
    noon | midnight; June 2020 | June 2021""",
    "name": """ann.lee@example.com | ann.lea@example.org
    https://example.com/a | https://example.com/A""",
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
    parts += "dozen × 10 ٣ m per ſix İ".split()
    parts += ["9" * 5000, " ", " ", " ", " ", "**", "°"]
    for _ in range(1500):
        values = ENGLISH.values("".join(rng.choices(parts, k=9)))
        assert all(start < end for (start, end), *_ in values)
        for value in values:
            found = compare(value, value)
            assert found and found.kind is None
            compare(value, values[0])
