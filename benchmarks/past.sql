-- Gives every unit a past. Its schedule is repeated backward, and one shift in ten was swapped.
-- Smaller shares were posted in vain, canceled, called off, started late or cut for low census.
CREATE TEMPORARY TABLE current_roster AS SELECT * FROM roster_shift WHERE listing_id IS NOT NULL;
CREATE TEMPORARY TABLE newest AS SELECT max(id) AS id FROM roster_shift;

INSERT INTO roster_shift (unit_id, role_id, holder_id, starts_at, ends_at, busy_until, workday,
                          requires, official_holder_id, official_starts_at, official_ends_at,
                          source, cancelled_at)
SELECT unit_id, role_id, holder_id, starts_at - ago, ends_at - ago, busy_until - ago, workday - ago,
       requires, holder_id, starts_at - ago, ends_at - ago, source,
       CASE WHEN id %% 50 = 1 THEN starts_at - ago END
FROM (SELECT n * interval '43 days' AS ago FROM generate_series(1, %(rosters)s) n) earlier,
     current_roster
ORDER BY ago DESC, id;

CREATE TEMPORARY VIEW past AS SELECT * FROM roster_shift WHERE id > (SELECT id FROM newest);

INSERT INTO roster_listing (unit_id, role_id, person_id, starts_at, ends_at)
SELECT unit_id, role_id, holder_id, starts_at, ends_at FROM past;

INSERT INTO claims_calloff (number, person_id, shift_id, unit_id, workday, starts_at, ends_at,
                            busy_until, was_under_way, status, asked_at, made_at, told_to_phone,
                            is_escalated)
SELECT nextval(pg_get_serial_sequence('claims_posting', 'number')), holder_id, id, unit_id, workday,
       starts_at, ends_at, busy_until, false, 'accepted', starts_at, starts_at, false, false
FROM past WHERE id %% 40 = 3;

INSERT INTO claims_latearrival (person_id, unit_id, due_at, arrives_at, minutes, is_replaced)
SELECT holder_id, unit_id, starts_at, starts_at + interval '20 minutes', 20, false
FROM past WHERE id %% 40 = 5;

INSERT INTO claims_away (person_id, shift_id, unit_id, starts_at, ends_at)
SELECT holder_id, id, unit_id, starts_at, ends_at FROM past WHERE id %% 40 = 7;

INSERT INTO roster_adjustment (unit_id, role_id, starts_at, ends_at, needed, day, part)
SELECT unit_id, role_id, starts_at, ends_at, 6, workday, 4 FROM past WHERE id %% 40 = 7;

INSERT INTO roster_leave (person_id, unit_id, day, from_file)
SELECT holder_id, unit_id, workday + 1, true FROM past WHERE id %% 10 = 9;

WITH postings AS (
    INSERT INTO claims_posting (unit_id, shift_id, giver_id, note, starts_at, ends_at, closes_at,
                                wants_trade, status, posted_at, covered_at, opening, wave)
    SELECT unit_id, id, holder_id, '', starts_at, ends_at, starts_at, false,
           CASE WHEN id %% 10 = 0 THEN 'claimed' ELSE 'expired' END,
           starts_at - interval '3 days', starts_at - interval '2 days', 1, 1
    FROM past WHERE id %% 10 = 0 OR id %% 50 = 2 RETURNING *
), claims AS (
    INSERT INTO claims_claim (posting_id, taker_id, starts_at, ends_at, status, asked_at, made_at,
                              flagged_for, undo_until, moved_on, overtime)
    SELECT number, giver_id, starts_at, ends_at, 'held', covered_at, covered_at, '{}', covered_at,
           false, '0' FROM postings WHERE status = 'claimed'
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
