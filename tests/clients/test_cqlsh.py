"""cqlsh, run as a user runs it."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from server import HOST, PORT, REPLICATION

SCHEMA = f"""
DROP KEYSPACE IF EXISTS shell;
CREATE KEYSPACE shell WITH replication = {REPLICATION};
CREATE TYPE shell.address (street text, zip int);
CREATE TABLE shell.people (
    team text, id int, name text, born date, tags set<text>, home frozen<address>, PRIMARY KEY (team, id)
) WITH CLUSTERING ORDER BY (id DESC) AND comment = 'It''s everyone';
CREATE INDEX by_name ON shell.people (name);
INSERT INTO shell.people (team, id, name, born, tags, home)
    VALUES ('a', 1, 'Zoë', '1990-02-03', {{'x', 'y'}}, {{street: 'Main', zip: 5}});
"""


class Cqlsh(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cqlsh(SCHEMA)
        self.addCleanup(self.cqlsh, "DROP KEYSPACE shell;")

    def run_cqlsh(self, script):
        return subprocess.run(
            [Path(sys.executable).with_name("cqlsh"), HOST, str(PORT), "--encoding=utf-8", "-e", script.strip()],
            cwd=self.home,
            env={**os.environ, "HOME": str(self.home)},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
        )

    def cqlsh(self, script):
        result = self.run_cqlsh(script)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return re.sub(r"^WARNING: cqlsh was built against.*", "", result.stdout)

    def test_prints_rows(self):
        lines = self.cqlsh("SELECT * FROM shell.people;").strip().splitlines()
        cells = [cell.strip() for cell in lines[2].split("|")]
        self.assertEqual(cells, ["a", "1", "1990-02-03", "{street: 'Main', zip: 5}", "Zoë", "{'x', 'y'}"])

    def test_prints_a_refusal(self):
        result = self.run_cqlsh("SELECT * FROM shell.people WHERE born = '1990-02-03';")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("ALLOW FILTERING", result.stderr)

    def test_describes_the_cluster_and_lists_its_schema(self):
        self.assertIn("Cassandra 5.0", self.cqlsh("SHOW VERSION;"))
        self.assertIn("system_schema", self.cqlsh("DESCRIBE KEYSPACES;").split())
        self.assertIn("people", self.cqlsh("DESCRIBE TABLES;").split())
        self.assertIn("CREATE INDEX by_name ON shell.people (name);", self.cqlsh("DESCRIBE SCHEMA;"))
        self.assertIn("CREATE TABLE system.local", self.cqlsh("DESCRIBE FULL SCHEMA;"))
        cluster = self.cqlsh("USE shell; DESCRIBE CLUSTER;")
        self.assertIn("Partitioner: Murmur3Partitioner", cluster)
        self.assertEqual(cluster.count(HOST), 16)

    def test_a_described_keyspace_can_be_created_from_its_description(self):
        description = self.cqlsh("DESCRIBE KEYSPACE shell;")
        self.assertIn("comment = 'It''s everyone'", description)
        self.cqlsh(f"DROP KEYSPACE shell; {description}")
        self.assertEqual(self.cqlsh("DESCRIBE KEYSPACE shell;"), description)

    def test_copies_rows_in_and_out(self):
        rows = [f"t{number % 97},{number},\"é, {number}\",\"{{'a', 'b'}}\"" for number in range(1000)]
        (self.home / "in.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
        self.cqlsh(
            "TRUNCATE shell.people;"
            "COPY shell.people (team, id, name, tags) FROM 'in.csv' WITH NUMPROCESSES = 1;"
            "COPY shell.people (team, id, name, tags) TO 'out.csv' WITH NUMPROCESSES = 1 AND PAGESIZE = 7;"
        )
        self.assertCountEqual((self.home / "out.csv").read_text(encoding="utf-8").splitlines(), rows)
