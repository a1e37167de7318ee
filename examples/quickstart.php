<?php

declare(strict_types=1);

$session = Cassandra::cluster()
    ->withContactPoints(getenv('CASSANDRA_HOST') ?: '127.0.0.1')
    ->withPort((int) (getenv('CASSANDRA_PORT') ?: 9042))
    ->build()
    ->connect();

$session->execute("CREATE KEYSPACE IF NOT EXISTS demo
    WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
$session->execute('CREATE TABLE IF NOT EXISTS demo.planets (
    star text, position int, name text, PRIMARY KEY (star, position))');

foreach (['Mercury', 'Venus', 'Earth', 'Mars'] as $index => $name) {
    $session->execute('INSERT INTO demo.planets (star, position, name) VALUES (?, ?, ?)', [
        'arguments' => ['Sun', $index + 1, $name],
    ]);
}

$rows = $session->execute('SELECT position, name FROM demo.planets WHERE star = ?', ['arguments' => ['Sun']]);
foreach ($rows as $row) {
    echo "{$row['position']}. {$row['name']}\n";
}
