<?php

declare(strict_types=1);

spl_autoload_register(static function (string $class): void {
    foreach ([
        'Cassandra\\Benches\\' => 'src',
        'Cassandra\\Testing\\' => '../php/src/Testing',
        'Cassandra\\Tests\\Support\\' => '../tests/Support',
    ] as $namespace => $directory) {
        if (str_starts_with($class, $namespace)) {
            require __DIR__ . "/{$directory}/" . strtr(substr($class, strlen($namespace)), '\\', '/') . '.php';
        }
    }
});
