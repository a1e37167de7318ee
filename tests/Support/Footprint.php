<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

/** What a process holds and has used, as Linux reports it. */
final class Footprint
{
    public function __construct(
        public readonly int $process,
    ) {}

    /** Its descriptors whose target starts with this, such as `socket:`. */
    public function descriptors(string $kind = ''): int
    {
        // A descriptor can close between the listing and the look at it.
        set_error_handler(static fn() => true);
        $targets = array_filter(array_map(readlink(...), glob("/proc/{$this->process}/fd/*")));
        restore_error_handler();

        return count(array_filter($targets, static fn(string $target) => str_starts_with($target, $kind)));
    }

    public function threads(): int
    {
        return $this->status('Threads');
    }

    /** The resident memory that is neither a file's nor shared. */
    public function kibibytes(): int
    {
        return $this->status('RssAnon');
    }

    public function peakKibibytes(): int
    {
        return $this->status('VmHWM');
    }

    public function cpuSeconds(): float
    {
        $nanoseconds = static fn(string $file) => (int) file_get_contents($file);

        return array_sum(array_map($nanoseconds, glob("/proc/{$this->process}/task/*/schedstat"))) / 1e9;
    }

    private function status(string $field): int
    {
        preg_match("/^{$field}:\\s*(\\d+)/m", file_get_contents("/proc/{$this->process}/status"), $found);

        return (int) $found[1];
    }
}
