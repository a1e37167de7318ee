<?php

declare(strict_types=1);

// Started by scripts/bench, which builds what this needs and documents the options.

namespace Cassandra\Benches;

use Exception;

require __DIR__ . '/autoload.php';

try {
    exit((new Benchmark(Options::parse(array_slice($argv, 1))))->run() ? 0 : 1);
} catch (Exception $error) {
    fwrite(STDERR, "bench: {$error->getMessage()}\n");
    exit(1);
}
