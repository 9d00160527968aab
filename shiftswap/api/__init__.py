"""This package serves other programs: the REST API, SCIM, metrics and calendar feeds."""
