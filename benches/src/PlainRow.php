<?php

declare(strict_types=1);

namespace Cassandra\Benches;

/** A row of the table `plain`, as a program's own class. */
final class PlainRow
{
    public function __construct(
        public readonly int $bucket,
        public readonly int $id,
        public readonly string $name,
        public readonly string $email,
        public readonly float $score,
        public readonly bool $active,
    ) {}
}
