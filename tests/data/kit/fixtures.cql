-- A comment; with 'one quote, and FROM other.items.
INSERT INTO notes (k, body) VALUES (1, 'it''s; from other.items -- no comment');
/* Another;
   comment */
BEGIN BATCH
    INSERT INTO notes (k, body) VALUES (2, $$a; 'b'$$); // and another;
    INSERT INTO "notes" (k, body) VALUES (3, 'c');
APPLY BATCH;
UPDATE counts SET n = n + 5 WHERE k = 1
