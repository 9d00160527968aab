"""The floor: who works when, and how that changes. It knows no request, form or template."""
