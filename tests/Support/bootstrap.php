<?php

declare(strict_types=1);

// `phpize --clean` deletes tests/*.php, so every PHP file lives in a subdirectory.

if (!extension_loaded('cassandra')) {
    throw new RuntimeException('The cassandra extension is not loaded: run the tests with scripts/phpunit.');
}

spl_autoload_register(static function (string $class): void {
    $directories = ['Cassandra\\Tests\\' => 'tests', 'Cassandra\\Testing\\' => 'php/src/Testing'];
    foreach ($directories as $namespace => $directory) {
        $relative = strtr(substr($class, strlen($namespace)), '\\', '/');
        $file = dirname(__DIR__, 2) . "/{$directory}/{$relative}.php";
        if (str_starts_with($class, $namespace) && is_file($file)) {
            require $file;
        }
    }
});
