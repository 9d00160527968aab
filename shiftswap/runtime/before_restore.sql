-- This drops only what our user owns. The schema and its extensions may be an administrator's.

SET client_min_messages = error;
DO $$
DECLARE
    here regnamespace = current_schema()::text::regnamespace;
    statement text;
BEGIN
    FOR statement IN
        SELECT format('DROP %s IF EXISTS %s CASCADE', what, name) FROM (
            SELECT 'TABLE', oid::regclass::text, oid, relowner FROM pg_class
            WHERE relnamespace = here AND relkind = 'r'
            UNION ALL
            SELECT 'VIEW', oid::regclass::text, oid, relowner FROM pg_class
            WHERE relnamespace = here AND relkind = 'v'
            UNION ALL
            SELECT 'ROUTINE', oid::regprocedure::text, oid, proowner FROM pg_proc
            WHERE pronamespace = here
            UNION ALL
            SELECT 'TYPE', oid::regtype::text, oid, typowner FROM pg_type
            WHERE typnamespace = here AND typtype = 'e'
        ) AS object (what, name, id, owner)
        WHERE pg_has_role(owner, 'USAGE')
          AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = id AND deptype = 'e')
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;
CREATE EXTENSION IF NOT EXISTS btree_gist;
