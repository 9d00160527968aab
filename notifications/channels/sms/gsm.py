"""Texts use only GSM-7, since any other character cuts a segment from 160 characters to 70."""

import unicodedata
from math import ceil

from anyascii import anyascii

_PRINTABLE_ASCII = {chr(code) for code in range(0x20, 0x7F)}
ALPHABET = frozenset(_PRINTABLE_ASCII - {"`"} | set("\n£¥èéùìòÇØøÅåÆæßÉ¡ÄÖÑÜ§¿äöñüà"))
_TWO_SEPTET_CHARACTERS = "[]{}\\^|~"


def to_gsm(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)
    spelled = "".join(char if char in ALPHABET else anyascii(char) for char in composed)
    return "".join(char for char in spelled.replace("`", "'") if char in ALPHABET)


def segments_in(text: str) -> int:
    septets = len(text) + sum(map(text.count, _TWO_SEPTET_CHARACTERS))
    return 1 if septets <= 160 else ceil(septets / 153)
