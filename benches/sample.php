<?php

declare(strict_types=1);

// Takes one sample and prints it as JSON. Runner starts this once for each sample.

namespace Cassandra\Benches;

require __DIR__ . '/autoload.php';

$job = unserialize(base64_decode($argv[1], true));
if ($job->library !== null) {
    require $job->library;
}

echo json_encode((new Sample($job))->take(), JSON_THROW_ON_ERROR | JSON_PRESERVE_ZERO_FRACTION);
