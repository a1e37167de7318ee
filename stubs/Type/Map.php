<?php

declare(strict_types=1);

namespace Cassandra\Type;

/** The type of a `map`. */
final class Map extends \Cassandra\Type
{
    private function __construct() {}

    public function name(): string {}

    public function keyType(): \Cassandra\Type {}

    public function valueType(): \Cassandra\Type {}

    /**
     * A map, from key, value, key, value and so on.
     *
     * @return \Cassandra\Map<mixed, mixed>
     */
    public function create(mixed ...$value): \Cassandra\Map {}

    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
