"""This package serves SCIM 2.0 Users, through which a directory reports who has left."""
