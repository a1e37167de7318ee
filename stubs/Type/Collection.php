<?php

declare(strict_types=1);

namespace Cassandra\Type;

/** The type of a `list`. */
final class Collection extends \Cassandra\Type
{
    private function __construct() {}

    public function name(): string {}

    public function valueType(): \Cassandra\Type {}

    /**
     * A list of these elements.
     *
     * @template T
     * @param T ...$value
     * @return \Cassandra\Collection<T>
     */
    public function create(mixed ...$value): \Cassandra\Collection {}

    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
