<?php

declare(strict_types=1);

namespace Cassandra\Benches\Report;

/** What a table shows of its results. */
enum Layout
{
    case Canned;
    case Server;
    case Wide;
    case Counts;

    public function legend(): string
    {
        return match ($this) {
            self::Canned => 'Wall / CPU in µs, unless the unit says otherwise.',
            self::Server => 'Thousands a second / client CPU in µs for each / p50 / p99 in µs. Ratios are wall / CPU.',
            self::Wide => 'Client CPU in ns / peak memory gained in MiB. Ratios are of CPU.',
            self::Counts => 'System calls / allocations from the C library / those and PHP\'s.',
        };
    }

    /** @return array<string, float> the quantities in a cell, each with the factor that it is shown by */
    public function shown(): array
    {
        return match ($this) {
            self::Canned => ['wall' => 1, 'cpu' => 1, 'memory' => 1, 'load' => 1],
            self::Server => ['rate' => 0.001, 'cpu' => 1, 'p50' => 1, 'p99' => 1, 'memory' => 1, 'load' => 1],
            self::Wide => ['cpu' => 1000, 'peak' => 1],
            self::Counts => ['calls' => 1, 'mallocs' => 1, 'allocations' => 1],
        };
    }

    /** @return list<string> the quantities of the ratios */
    public function compared(): array
    {
        return match ($this) {
            self::Canned, self::Server => ['wall', 'cpu', 'memory', 'load'],
            self::Wide => ['cpu'],
            self::Counts => ['calls', 'allocations'],
        };
    }
}
