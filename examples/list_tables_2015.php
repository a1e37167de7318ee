<?php

declare(strict_types=1);

// Lists every table as programs did with the DataStax driver of 2015. Cassandra 3 dropped
// schema_columnfamilies (see list_tables.php); the bundled node still has it.

$session = Cassandra::cluster()->build()->connect('system');

$query = new Cassandra\SimpleStatement('SELECT keyspace_name, columnfamily_name FROM schema_columnfamilies');
$pending = $session->executeAsync($query);

foreach ($pending->get() as $row) {
    echo "{$row['keyspace_name']}.{$row['columnfamily_name']}\n";
}
