<?php

declare(strict_types=1);

namespace Cassandra\Type;

/** The type of a `tuple`. */
final class Tuple extends \Cassandra\Type
{
    private function __construct() {}

    public function name(): string {}

    /** @return list<\Cassandra\Type> */
    public function types(): array {}

    /** A tuple, from all of its items or none. */
    public function create(mixed ...$values): \Cassandra\Tuple {}

    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
