<?php

declare(strict_types=1);

// Lists every table of a server that runs Cassandra 3 or later.

$session = Cassandra::cluster()->build()->connect('system_schema');

$query = new Cassandra\SimpleStatement('SELECT keyspace_name, table_name FROM tables');
$pending = $session->executeAsync($query);

foreach ($pending->get() as $row) {
    echo "{$row['keyspace_name']}.{$row['table_name']}\n";
}
