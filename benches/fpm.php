<?php

/**
 * What a persistent session costs a php-fpm worker: scripts/php --release benches/fpm.php
 *
 * A request finds the processor's caches cold, so it pays more than a loop does.
 */

declare(strict_types=1);

use Cassandra\Testing\Node;
use Cassandra\Tests\Support\Fpm;

foreach (['php/src/Testing', 'tests/Support'] as $directory) {
    spl_autoload_register(static function (string $class) use ($directory): void {
        $file = dirname(__DIR__) . "/{$directory}/" . basename(strtr($class, '\\', '/')) . '.php';
        is_file($file) && (require $file);
    });
}

$node = Node::start();
$fpm = new Fpm('');
$work = "Cassandra::cluster()->withContactPoints('{$node->host}')->withPort({$node->port})->build()
    ->connect('system')->prepare('SELECT key FROM local WHERE key = ?');";
$median = static function (int $requests, int $times) use ($fpm, $work): float {
    $code = "hrtime(); \$start = hrtime(true); for (\$n = 0; \$n < {$times}; ++\$n) {$work} echo hrtime(true) - \$start;";
    $samples = array_map(static fn() => (int) $fpm->run($code), range(1, $requests));
    sort($samples);

    return ($samples[intdiv($requests, 2)] / $times) / 1000;
};
printf("build, connect and prepare, once in a request: %.2f µs\n", $median(5000, 1));
printf("the same, 1,000 times in a request: %.2f µs each\n", $median(50, 1000));

[$worker] = $fpm->workers();
sleep(1);
$used = $worker->cpuSeconds();
sleep(10);
printf("idle: %.4f%% of a core\n", ($worker->cpuSeconds() - $used) * 10);
