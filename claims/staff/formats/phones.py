"""Phone numbers are parsed as people type them, and stored in E.164 format."""

import phonenumbers
from phonenumbers import ValidationResult

from claims.staff.refusals import Code, Refusal


def read_phone(typed: str, region: str) -> str:
    try:
        number = phonenumbers.parse(typed, region)
    except phonenumbers.NumberParseException:
        raise Refusal(Code.BAD_INPUT, f"“{typed[:40]}” is not a phone number.") from None
    if number.extension:
        raise Refusal(Code.BAD_INPUT, f"“{typed}” has an extension, so it cannot get texts.")
    if phonenumbers.is_possible_number_with_reason(number) != ValidationResult.IS_POSSIBLE:
        raise Refusal(
            Code.BAD_INPUT, f"“{typed}” is not a complete phone number. Include the area code."
        )
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def phone_warning(phone: str | None) -> str:
    """Return a warning if the number does not look real.

    This is not a refusal, because new area codes come into use before any list has them.
    """
    if not phone or phonenumbers.is_valid_number(phonenumbers.parse(phone)):
        return ""
    return f"{phone} is not a real phone number, so no text will reach it. Check its digits."


def show_phone(phone: str | None, region: str) -> str:
    if not phone:
        return ""
    number = phonenumbers.parse(phone)
    is_domestic = number.country_code == phonenumbers.country_code_for_region(region)
    styles = phonenumbers.PhoneNumberFormat
    return phonenumbers.format_number(
        number, styles.NATIONAL if is_domestic else styles.INTERNATIONAL
    )
