"""Python's cassandra-driver, on protocol versions 4 and 5."""

import datetime
import decimal
import time
import unittest
import uuid

from cassandra import AlreadyExists, InvalidRequest, util
from cassandra.cluster import Cluster
from cassandra.concurrent import execute_concurrent_with_args
from cassandra.protocol import SyntaxException
from cassandra.query import UNSET_VALUE, BatchStatement, BatchType, SimpleStatement

from server import HOST, PORT, REPLICATION

VALUES = {
    "ascii": "a",
    "bigint": -(2**63),
    "blob": b"\x00\xff",
    "boolean": True,
    "date": util.Date("1969-12-31"),
    "decimal": decimal.Decimal("-12.340"),
    "double": 0.1,
    "duration": util.Duration(1, 2, 3),
    "float": 1.5,
    "inet": "::1",
    "int": -1,
    "smallint": 300,
    "text": "日本語",
    "time": util.Time("23:59:59.999999999"),
    "timestamp": datetime.datetime.fromisoformat("2020-01-02T03:04:05.678"),
    "timeuuid": uuid.UUID("50554d6e-29bb-11e5-b345-feff819cdc9f"),
    "tinyint": -128,
    "uuid": uuid.UUID("756716f7-2e54-4715-9f00-91dcbea6cf50"),
    "varint": -(10**30),
    "list<int>": [2, 1, 2],
    "set<text>": {"a", "b"},
    "map<text, frozen<list<int>>>": {"a": [1]},
    "tuple<int, text>": (1, None),
    "frozen<point>": (1, 2),
    "vector<float, 2>": [1.0, 0.5],
}


class Suite:
    protocol_version: int
    compression: str

    @classmethod
    def connect(cls):
        cluster = Cluster([HOST], port=PORT, protocol_version=cls.protocol_version, compression=cls.compression)
        cls.addClassCleanup(cluster.shutdown)
        return cluster.connect()

    @classmethod
    def setUpClass(cls):
        cls.session = cls.connect()
        cls.session.execute("DROP KEYSPACE IF EXISTS python")
        cls.session.execute(f"CREATE KEYSPACE python WITH replication = {REPLICATION}")
        cls.addClassCleanup(cls.session.execute, "DROP KEYSPACE python")
        cls.session.set_keyspace("python")
        cls.session.execute("CREATE TYPE point (x int, y int)")

    def rows(self, statement, values=None):
        return [tuple(row) for row in self.session.execute(statement, values)]

    def test_every_type_comes_back(self):
        columns = [f"c{number:02}" for number in range(len(VALUES))]
        definitions = ", ".join(f"{column} {cql}" for column, cql in zip(columns, VALUES, strict=True))
        self.session.execute(f"CREATE TABLE every (k int PRIMARY KEY, {definitions})")
        insert = self.session.prepare(f"INSERT INTO every (k, {', '.join(columns)}) VALUES (0{', ?' * len(columns)})")
        self.session.execute(insert, list(VALUES.values()))
        self.session.execute(insert, [UNSET_VALUE] * len(columns))
        self.assertEqual(self.rows("SELECT * FROM every"), [(0, *VALUES.values())])

    def test_concurrent_writes_are_read_in_pages(self):
        self.session.execute("CREATE TABLE pages (k int, c int, v text, PRIMARY KEY (k, c))")
        written = [(0, number, "x" * 500) for number in range(1000)]
        insert = self.session.prepare("INSERT INTO pages (k, c, v) VALUES (?, ?, ?)")
        execute_concurrent_with_args(self.session, insert, written)
        self.assertEqual(self.rows(SimpleStatement("SELECT * FROM pages", fetch_size=333)), written)

    def test_batches_counters_and_conditions(self):
        self.session.execute("CREATE TABLE notes (k int PRIMARY KEY, v text)")
        self.session.execute("CREATE TABLE hits (k int PRIMARY KEY, n counter)")
        batch = BatchStatement()
        batch.add(self.session.prepare("INSERT INTO notes (k, v) VALUES (:k, :v)"), {"k": 1, "v": "one"})
        batch.add("INSERT INTO notes (k, v) VALUES (%s, %s)", (2, "two"))
        self.session.execute(batch)
        self.assertEqual(self.rows("SELECT v FROM notes"), [("one",), ("two",)])
        self.assertEqual(self.rows("INSERT INTO notes (k) VALUES (1) IF NOT EXISTS"), [(False, 1, "one")])
        self.assertTrue(self.session.execute("INSERT INTO notes (k) VALUES (3) IF NOT EXISTS").was_applied)
        add = self.session.prepare("UPDATE hits SET n = n + ? WHERE k = 0")
        self.session.execute(BatchStatement(BatchType.COUNTER).add(add, [2]).add(add, [3]))
        self.assertEqual(self.rows("SELECT n FROM hits"), [(5,)])

    def test_a_prepared_statement_outlives_a_change_of_its_table(self):
        self.session.execute("CREATE TABLE growing (k int PRIMARY KEY, v int)")
        select = self.session.prepare("SELECT * FROM growing")
        self.session.execute("ALTER TABLE growing ADD a text")
        self.session.execute("INSERT INTO growing (k, a, v) VALUES (1, 'a', 2)")
        self.assertEqual(self.session.execute(select).one()._asdict(), {"k": 1, "a": "a", "v": 2})

    def test_refusals_and_warnings(self):
        self.assertRaises(SyntaxException, self.session.execute, "SELEC 1")
        self.assertRaisesRegex(InvalidRequest, "table absent does not", self.session.execute, "SELECT * FROM absent")
        with self.assertRaises(AlreadyExists) as refusal:
            self.session.execute(f"CREATE KEYSPACE python WITH replication = {REPLICATION}")
        self.assertEqual(refusal.exception.keyspace, "python")
        self.session.execute("CREATE TABLE counted (k int PRIMARY KEY)")
        warnings = self.session.execute("SELECT count(*) FROM counted").response_future.warnings
        self.assertEqual(warnings, ["Aggregation query used without partition key"])

    def test_schema_and_token_metadata(self):
        self.session.execute(
            "CREATE TABLE shapes (a int, b text, c int, s int STATIC, p list<frozen<point>>, PRIMARY KEY ((a, b), c))"
            " WITH CLUSTERING ORDER BY (c DESC) AND comment = 'Shapes'"
        )
        self.session.execute("CREATE INDEX by_s ON shapes (s)")
        metadata = self.connect().cluster.metadata
        keyspace = metadata.keyspaces["python"]
        table = keyspace.tables["shapes"]
        self.assertEqual([column.name for column in table.partition_key], ["a", "b"])
        self.assertTrue(table.columns["c"].is_reversed and table.columns["s"].is_static)
        self.assertEqual(table.columns["p"].cql_type, "list<frozen<point>>")
        self.assertIn("comment = 'Shapes'", table.export_as_string())
        self.assertEqual(keyspace.indexes["by_s"].as_cql_query(), "CREATE INDEX by_s ON python.shapes (s)")
        self.assertEqual(keyspace.user_types["point"].field_names, ["x", "y"])
        self.assertTrue(metadata.keyspaces["system_virtual_schema"].virtual)
        self.assertEqual([host.datacenter for host in metadata.get_replicas("python", b"key")], ["datacenter1"])

    def test_another_client_hears_of_a_schema_change(self):
        metadata = self.connect().cluster.metadata
        self.session.execute("CREATE TABLE announced (k int PRIMARY KEY)")
        deadline = time.monotonic() + 30
        while "announced" not in metadata.keyspaces["python"].tables:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)


class Version4(Suite, unittest.TestCase):
    protocol_version = 4
    compression = "snappy"


class Version5(Suite, unittest.TestCase):
    protocol_version = 5
    compression = "lz4"


class Negotiation(unittest.TestCase):
    def test_the_driver_steps_down_to_version_5(self):
        with Cluster([HOST], port=PORT) as cluster:
            cluster.connect()
            self.assertEqual(cluster.protocol_version, 5)
