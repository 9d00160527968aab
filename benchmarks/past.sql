-- Gives every unit a past: its roster repeated backwards, with one shift in ten swapped.
CREATE TEMPORARY TABLE current_roster AS SELECT * FROM roster_shift;

INSERT INTO roster_shift (unit_id, role_id, holder_id, starts_at, ends_at, busy_until, requires,
                          official_holder_id, official_starts_at, official_ends_at, source)
SELECT unit_id, role_id, holder_id, starts_at - ago, ends_at - ago, busy_until - ago, requires,
       holder_id, starts_at - ago, ends_at - ago, source
FROM (SELECT n * interval '43 days' AS ago FROM generate_series(1, %(rosters)s) n) earlier,
     current_roster
ORDER BY ago DESC, id;

WITH swapped AS (
    SELECT * FROM roster_shift WHERE id > (SELECT max(id) FROM current_roster) AND id %% 10 = 0
), postings AS (
    INSERT INTO claims_posting (unit_id, shift_id, giver_id, note, starts_at, ends_at, closes_at,
                                wants_trade, status, posted_at, covered_at, opening, wave)
    SELECT unit_id, id, holder_id, '', starts_at, ends_at, starts_at, false, 'claimed',
           starts_at - interval '3 days', starts_at - interval '2 days', 1, 1
    FROM swapped RETURNING *
), claims AS (
    INSERT INTO claims_claim (posting_id, taker_id, starts_at, ends_at, status, asked_at, made_at,
                              flagged_for, undo_until, moved_on, overtime)
    SELECT number, giver_id, starts_at, ends_at, 'held', covered_at, covered_at, '{}', covered_at,
           false, '0' FROM postings
), events AS (
    INSERT INTO staff_event (unit_id, at, kind, summary, private, overtime, shift_id, trace)
    SELECT unit_id, covered_at, kind, 'A shift changed hands.', '', '0', shift_id, ''
    FROM postings, unnest(ARRAY['posted', 'claimed', 'entered']) kind
)
INSERT INTO notifications_message (key, recipient, body, kind, importance, secret, scope, topic, status,
                                   reason, superseded, handled, tries, created_at, due_at,
                                   expires_at, cause, started_by, trace)
SELECT concat(number, '/', n), phone, 'A text about a shift.', 'offer', 'routine', false,
       'unit:' || unit_id, 'posting:' || number, 'delivered', '', false, false, 1, posted_at,
       posted_at, ends_at, 'A posting.', 'A worker.', ''
FROM postings JOIN staff_person ON id = giver_id, generate_series(1, 8) n;
