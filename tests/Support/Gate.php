<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

/** A Proxy that stands still, from the first request with a given text on, until the test lets it go on. */
final class Gate
{
    public readonly Proxy $proxy;

    /** Any process opens the gate by deleting this file. */
    public readonly string $file;

    /** @param float $delay how many more seconds each such request is held back once the gate is open */
    public function __construct(string $text, float $delay = 0)
    {
        $this->file = tempnam(sys_get_temp_dir(), 'gate');
        $this->proxy = new Proxy(sprintf(
            'if (!str_contains($body, %s)) return null; while (file_exists(%s)) usleep(1000); return %F ?: null;',
            var_export($text, true),
            var_export($this->file, true),
            $delay,
        ));
    }

    public function open(): void
    {
        if (file_exists($this->file)) {
            unlink($this->file);
        }
    }

    public function __destruct()
    {
        $this->open();
    }
}
