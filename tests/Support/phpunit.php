#!/usr/bin/env php
<?php

declare(strict_types=1);

// Starts Debian's PHPUnit 9 on a PHP that it was not packaged for: see scripts/with-php.

const PACKAGES = '/usr/share/php';

// What PHPUnit itself raises on a newer PHP is not ours. Everything else fails a test as usual.
set_error_handler(static function (int $level, string $message, string $file, int $line): bool {
    if (str_starts_with($file, PACKAGES)) {
        return true;
    }

    return (error_reporting() & $level) === 0 ? false : throw new ErrorException($message, 0, $level, $file, $line);
});

set_include_path(PACKAGES);
if (!extension_loaded('mbstring')) {
    require 'Symfony/Polyfill/Mbstring/autoload.php';
}
require 'PHPUnit/Autoload.php';

PHPUnit\TextUI\Command::main();
