<?php

declare(strict_types=1);

namespace Cassandra;

/** A `uuid`, of any version. */
final class Uuid implements Value, UuidInterface, \Stringable
{
    /**
     * Reads the 36-character form. Without an argument, makes a random UUID from a secure source.
     *
     * @throws Exception\InvalidArgumentException
     */
    public function __construct(string $uuid = '') {}

    public function type(): Type\Scalar {}

    public function uuid(): string {}

    public function version(): int {}

    /** The 36 characters, in lower case. */
    public function __toString(): string {}

    /** @return array<string, mixed> */
    public function __serialize(): array {}

    /** @param array<string, mixed> $data */
    public function __unserialize(array $data): void {}
}
