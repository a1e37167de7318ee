<?php

/** What each thread runs. It prints one line, which starts with "ok" if all was right. */

declare(strict_types=1);

use Cassandra\Bigint;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Type;
use Cassandra\Uuid;

if (THREAD < 0) {
    $count = static fn(string $directory) => count(scandir("/proc/self/{$directory}")) - 2;
    exit("left {$count('fd')} descriptors and {$count('task')} threads\n");
}

ini_set('cassandra.log', getenv('LOGS') . '/' . THREAD);
ini_set('cassandra.log_level', (THREAD % 2) === 0 ? 'ERROR' : 'CRITICAL');
[$host, $port] = explode(':', getenv('SERVER'));
$session = Cassandra::cluster()
    ->withContactPoints($host)
    ->withPort((int) $port)
    ->build()
    ->connect('threads');

$id = new Uuid();
$value = Type::map(Type::text(), Type::bigint())->create((string) $id, new Bigint(THREAD));
$session->execute('INSERT INTO values (id, value) VALUES (?, ?)', ['arguments' => [$id, $value]]);
$select = $session->prepare('SELECT value FROM values WHERE id = ?');
$futures = array_map(static fn() => $session->executeAsync($select, ['arguments' => [$id]]), range(1, 5));
foreach ($futures as $future) {
    $future->get()[0]['value']->get((string) $id)->toInt() === THREAD || exit("a wrong answer\n");
}
try {
    $session->execute('SELECT * FROM missing');
    exit("no exception\n");
} catch (InvalidQueryException) {
    echo "ok\n";
}

// A write that fails unseen is logged, to this thread's file, though the request may die first.
$session->executeAsync('DELETE FROM missing WHERE id = 0');
if (random_int(0, 3) === 0) {
    ini_set('display_errors', '0');
    str_repeat('x', 1 << 30);
}
