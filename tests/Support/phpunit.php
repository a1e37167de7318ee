#!/usr/bin/env php
<?php

declare(strict_types=1);

// Starts Debian's PHPUnit 9 on a PHP that it was not packaged for: see scripts/with-php.

const PACKAGES = '/usr/share/php';

// PHPUnit's own deprecations on a newer PHP are not ours. Everything else fails a test as usual.
set_error_handler(static function (int $level, string $message, string $file, int $line): bool {
    if ($level === E_DEPRECATED && str_starts_with($file, PACKAGES)) {
        return true;
    }

    return (new PHPUnit\Util\ErrorHandler(true, true, true, true))($level, $message, $file, $line);
});

set_include_path(PACKAGES);
if (!extension_loaded('mbstring')) {
    require 'Symfony/Polyfill/Mbstring/autoload.php';
}
require 'PHPUnit/Autoload.php';

PHPUnit\TextUI\Command::main();
