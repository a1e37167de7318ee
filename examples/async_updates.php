<?php

declare(strict_types=1);

// Sends many updates without waiting for each: they share one connection and run side by side.

$cluster = Cassandra::cluster()->build();
$cluster->connect()->execute("CREATE KEYSPACE IF NOT EXISTS demo
    WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}");
$session = $cluster->connect('demo');
$session->execute('CREATE TABLE IF NOT EXISTS users (user_name text PRIMARY KEY, age int)');

$ages = ['Sam' => 41, 'Ada' => 36, 'Noor' => 29, 'Kenji' => 58, 'Zoë' => 17];

$update = $session->prepare('UPDATE users SET age = ? WHERE user_name = ?');
$futures = [];
foreach ($ages as $name => $age) {
    $futures[] = $session->executeAsync($update, new Cassandra\ExecutionOptions(['arguments' => [$age, $name]]));
}
foreach ($futures as $future) {
    $future->get(5);
}

// Partitions come in the order of their tokens.
foreach ($session->execute('SELECT user_name, age FROM users') as $row) {
    echo "{$row['user_name']} is {$row['age']}\n";
}
