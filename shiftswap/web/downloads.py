"""These helpers build responses that a browser saves as files."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

CSV = "text/csv; charset=utf-8"
BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel garbles accented names.


def attachment_headers(filename: str) -> dict[str, str]:
    return {"Content-Disposition": str(content_disposition_header(True, filename))}


def csv_download(filename: str) -> HttpResponse:
    """Start a response for the caller to write rows to."""
    return HttpResponse(BYTE_ORDER_MARK, content_type=CSV, headers=attachment_headers(filename))
