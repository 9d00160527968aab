from claims.texting.failovers import correct_forgotten_texts
from claims.texting.lost_texts import restate_lost_texts

JOBS = [correct_forgotten_texts, restate_lost_texts]
