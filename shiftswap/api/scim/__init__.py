"""SCIM 2.0 Users, by which a directory says who has left."""
