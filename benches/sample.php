<?php

declare(strict_types=1);

// Takes one sample and prints it as JSON. run.php starts this once for each sample.

namespace Cassandra\Benches;

require __DIR__ . '/autoload.php';

[, $name, $workload, $host, $port, $keyspace, $seconds, $library] = $argv + [7 => null];
if ($library !== null) {
    require "{$library}/php-cassandra.php";
}

$dataset = new Dataset($keyspace);
$client = match ($name) {
    'ours', 'c' => new ExtensionClient($host, (int) $port, Workload::from($workload)->hasPlainValues()),
    'php' => new PurePhpClient($host, (int) $port),
    'limit' => new Limit($host, (int) $port, $dataset),
};

echo json_encode((new Sample(Workload::from($workload), $dataset, (float) $seconds))->take($client));
