import os

# For the property tests that need a database. EXAMPLES=300 searches for longer.
EXAMPLES = int(os.environ.get("EXAMPLES", "6"))
