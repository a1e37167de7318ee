"""The server under test."""

import os

HOST, _port = os.environ["CASSANDRA_TEST_HOST"].rsplit(":", 1)
PORT = int(_port)
REPLICATION = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
