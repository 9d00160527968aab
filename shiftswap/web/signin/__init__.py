"""This package signs people in by texted code, link, recovery code or single sign-on."""
