<?php

declare(strict_types=1);

// Finds the rows whose vectors are nearest to a given one. It needs Cassandra 5.

$session = Cassandra::cluster()
    ->withContactPoints(getenv('CASSANDRA_HOST') ?: '127.0.0.1')
    ->withPort((int) (getenv('CASSANDRA_PORT') ?: 9042))
    ->withPlainValues()
    ->build()
    ->connect();
$session->execute("CREATE KEYSPACE IF NOT EXISTS demo
    WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
$session->execute('USE demo');
$session->execute('CREATE TABLE IF NOT EXISTS colours (name text PRIMARY KEY, rgb vector<float, 3>)');
$session->execute("CREATE INDEX IF NOT EXISTS colours_by_rgb ON colours (rgb) USING 'sai'
    WITH OPTIONS = {'similarity_function': 'euclidean'}");

// One at a time: Cassandra 5.0 can fail when more threads than it has cores write to a vector index.
$session->executeMany(
    'INSERT INTO colours (name, rgb) VALUES (?, ?)',
    [
        ['red', [1, 0, 0]],
        ['orange', [1, 0.5, 0]],
        ['yellow', [1, 1, 0]],
        ['teal', [0, 0.5, 0.5]],
        ['blue', [0, 0, 1]],
    ],
    concurrency: 1,
);

$nearest = $session->execute('SELECT name, rgb FROM colours ORDER BY rgb ANN OF ? LIMIT 2', [
    'arguments' => [[0.9, 0.6, 0.1]],
]);
foreach ($nearest as $colour) {
    echo $colour['name'], ': ', json_encode($colour['rgb']), "\n";
}
