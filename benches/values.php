<?php

declare(strict_types=1);

// Started by scripts/bench-values, which documents the options. It starts itself again, with --case, for each sample.

namespace Cassandra\Benches;

use Cassandra;
use Cassandra\Testing\Node;

require __DIR__ . '/autoload.php';

$options = getopt('', ['extension:', 'c-extension:', 'rounds:', 'case:', 'host:', 'port:'], $firstPrefix);
$cases = iterator_to_array(ValueCases::all(static function () use ($options): Cassandra\Session {
    // The C extension frees a cluster that only its session refers to.
    static $cluster;
    $builder = Cassandra::cluster()
        ->withContactPoints($options['host'])
        ->withPort((int) $options['port']);
    $cluster = $builder->withRequestTimeout(120)->build();

    return $cluster->connect('bench');
}));

if (isset($options['case'])) {
    [$step, $operations] = $cases[$options['case']]();
    $step();
    $start = Sample::cpuTime();
    $operations *= Sample::repeat($step, 0.2);
    echo (1000 * (Sample::cpuTime() - $start)) / $operations;
    exit();
}

$node = Node::start();
(new Wire($node->host, $node->port))->query(
    "CREATE KEYSPACE bench WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
);

// Nanoseconds of CPU for each operation; NAN if the client failed.
$sample = static function (string $extension, string $case) use ($node): float {
    $settings = ["extension={$extension}", 'opcache.enable_cli=1', 'memory_limit=-1', 'cassandra.log='];
    $command = [
        PHP_BINARY,
        ...preg_replace('/^/', '-d', $settings),
        __FILE__,
        '--case',
        $case,
        '--host',
        $node->host,
        '--port',
        (string) $node->port,
    ];
    $process = proc_open($command, [1 => ['pipe', 'w'], 2 => ['redirect', 1]], $pipes);
    $output = stream_get_contents($pipes[1]);

    return proc_close($process) === 0 && is_numeric($output) ? (float) $output : NAN;
};

$extensions = array_map(realpath(...), array_filter([$options['extension'], $options['c-extension'] ?? null]));
$rounds = max(1, (int) ($options['rounds'] ?? 3));
$chosen = preg_grep(
    '/^(' . implode('|', array_map(preg_quote(...), array_slice($argv, $firstPrefix))) . ')/',
    array_keys($cases),
);
$format = static fn(float $number): string => is_nan($number) ? 'fails' : number_format($number, 1);
$failed = $chosen === [];

echo "CPU in ns per value, element, kB or operation. Medians of {$rounds} rounds.\n\n";
printf("%-22s%14s%14s%14s\n", 'Case', 'This driver', 'C extension', 'Times better');
foreach ($chosen as $case) {
    $samples = array_map(
        static fn(): array => array_map(static fn(string $each): float => $sample($each, $case), $extensions),
        range(1, $rounds),
    );
    $medians = array_map(static function (int $client) use ($samples): float {
        $times = array_column($samples, $client);
        sort($times);

        return is_nan(array_sum($times)) ? NAN : $times[intdiv(count($times), 2)];
    }, array_keys($extensions));
    $ratio = fdiv($medians[1] ?? NAN, $medians[0]);
    printf(
        "%-22s%14s%14s%14s\n",
        $case,
        ...array_map($format, $medians) + [1 => '', 2 => is_nan($ratio) ? '' : $format($ratio)],
    );
    $failed = $failed || is_nan($medians[0]);
}
exit((int) $failed);
