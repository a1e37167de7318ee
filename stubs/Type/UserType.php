<?php

declare(strict_types=1);

namespace Cassandra\Type;

/** A user-defined type. */
final class UserType extends \Cassandra\Type
{
    private function __construct() {}

    public function name(): ?string {}

    public function keyspace(): ?string {}

    /** A copy with this name. */
    public function withName(string $name): self {}

    /** A copy in this keyspace. */
    public function withKeyspace(string $keyspace): self {}

    /**
     * The fields, in their order.
     *
     * @return array<string, \Cassandra\Type>
     */
    public function types(): array {}

    /** A value, from name, value, name, value and so on. Fields that are left out are null. */
    public function create(mixed ...$value): \Cassandra\UserTypeValue {}

    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
