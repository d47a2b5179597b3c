"""The words with which an English summary or answer speaks of itself or cites its source."""

import re

from .values import Characters

_NUMBERS = r"\d+(?:(?:,? and |, ?| ?& ?|-)(?:passage )?\d+)*"
_GIVEN = "(?:given|provided|above|original|following)"
_SOURCE = (
    rf"(?:(?:the |this |these |your )?(?:information (?:{_GIVEN} )?(?:in|from) (?:the )?)?"
    rf"(?:{_GIVEN} )?(?:news )?(?:(?:passages?|sources?) {_NUMBERS}|passages?|articles?|texts?"
    rf"|documents?|context|transcript|information)(?: (?:you )?{_GIVEN})?)"
)
_LENGTH = r"(?:,? (?:in|within|of|under) (?:about |under |exactly )?\w+ (?:words|sentences)(?: or (?:less|fewer))?)"  # noqa: E501
_SUMMARY = (
    r"(?:(?:an?|the|my|some|your) )?(?:(?:brief|short|concise|quick|possible|key|main|requested"
    r"|\w+-word|\w+-sentence),? )*(?:summary|answer|overview|recap|points|takeaways|tl;? ?dr)"
    rf"(?: (?:of|to|from|for) (?:{_SOURCE}|(?:the|your) (?:question|meeting|call|e-?mail|report"
    rf"|paper|conversation|story|contract)))?{_LENGTH}?"
)
_END = r"(?= ?[:.!]|\W*\Z)"
_FRAMES = [
    r"^(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely)(?:[,!.]|\Z)",
    rf"^here(?: is|['’]s) {_SUMMARY} of (?:the|this|these|your)(?: [a-z-]+){{1,3}}{_LENGTH}?:\Z",
    rf"\b(?:here(?: is| are|['’]s)|below (?:is|are)|the following is) {_SUMMARY}",
    rf"^\W*{_SUMMARY} ?(?::|\W*\Z)",
    r"^\W*(?:background|introduction|conclusions?|next steps|action items|decisions|highlights"
    r"|details|findings|results|instructions|notes?)\W*\Z",
    r"^(?:in (?:summary|short|conclusion)|to (?:sum up|summari[sz]e)|overall|therefore),",
    rf"\b(?:based (?:solely |only )?on|according to|as (?:stated|mentioned|described) in) {_SOURCE}"
    r" ?(?:,|(?=[.:)])|\Z)",
    rf"^{_SOURCE} (?:also )?(?:states?|says?|mentions?|notes?|explains?|suggests?|reports?) that",
    rf"[(\[](?:(?:see|from|in|referenced in) )?(?:passages?|sources?) {_NUMBERS}[)\]]",
    rf"\bI(?:['’]d| would| am|['’]m| can| will)(?: be)? (?:(?:happy|glad) to )?help(?: you)?"
    rf"(?: with that)?{_END}",
    rf"^(?:I )?hope (?:this|that)(?: \w+)? helps{_END}",
    r"^(?:please )?let me know if you (?:have|need|would like)(?: (?:any|anything|else|other"
    rf"|further|more|additional|questions|help|assistance|information|details))+{_END}",
    rf"^(?:I am |I['’]m )?unable to answer(?: (?:the|this|your) question)?(?= based|{_END})",
]
_FRAMING = re.compile("|".join(_FRAMES), re.IGNORECASE)


def find_framing(sentence: str) -> list[Characters]:
    return [match.span() for match in _FRAMING.finditer(sentence)]
