<?php

declare(strict_types=1);

namespace Cassandra\Type;

/** The type of a `set`. */
final class Set extends \Cassandra\Type
{
    private function __construct() {}

    public function name(): string {}

    public function valueType(): \Cassandra\Type {}

    /**
     * A set of these elements.
     *
     * @template T
     * @param T ...$value
     * @return \Cassandra\Set<T>
     */
    public function create(mixed ...$value): \Cassandra\Set {}

    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
