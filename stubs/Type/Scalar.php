<?php

declare(strict_types=1);

namespace Cassandra\Type;

/** A type without parameters. */
final class Scalar extends \Cassandra\Type
{
    private function __construct() {}

    public function name(): string {}

    /**
     * A value of this type, from the arguments of its class's constructor. For int, double, boolean and the text
     * types, the PHP scalar.
     *
     * @return \Cassandra\Value|int|float|bool|string
     */
    public function create(mixed $value = null, mixed ...$more): mixed {}

    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
