"""This package has the web pages and the code that they share."""
