<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

/** A Proxy that stands still, from the first request with a given text on, until the test lets it go on. */
final class Gate
{
    public readonly Proxy $proxy;

    /** Any process opens the gate by deleting this file. */
    public readonly string $file;

    public function __construct(string $text)
    {
        $this->file = tempnam(sys_get_temp_dir(), 'gate');
        $this->proxy = new Proxy(sprintf(
            'while (str_contains($body, %s) && file_exists(%s)) { usleep(1000); }',
            var_export($text, true),
            var_export($this->file, true),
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
