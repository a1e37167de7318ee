<?php

declare(strict_types=1);

require __DIR__ . '/../php/src/Testing/Node.php';

spl_autoload_register(static function (string $class): void {
    $namespace = 'Cassandra\\Benches\\';
    if (str_starts_with($class, $namespace)) {
        require __DIR__ . '/src/' . substr($class, strlen($namespace)) . '.php';
    }
});
