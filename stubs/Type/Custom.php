<?php

declare(strict_types=1);

namespace Cassandra\Type;

/** A type that a Java class on the server defines, or a vector. */
final class Custom extends \Cassandra\Type
{
    private function __construct() {}

    /** The Java class, or `vector<float, 3>`. */
    public function name(): string {}

    /** @throws \Cassandra\Exception\LogicException always */
    public function create(mixed ...$value): never {}

    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
